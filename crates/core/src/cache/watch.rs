//! One cached element, followed over the frames of a live screen.

use serde::{Deserialize, Serialize};

use super::measure::{MeasureError, Measurement, measure};
use crate::{
    geometry::Rect,
    pixels::{self, DiffOptions, Image},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub screen_diff: f64,
    pub score_at_box: f64,
}

pub struct Watch {
    screen: Image,
    rect: Rect,
    crop: Image,
}

impl Watch {
    pub fn new(screen: Image, rect: Rect) -> Result<Self, MeasureError> {
        Ok(Self { crop: screen.crop(rect)?, screen, rect })
    }

    /// Cheap enough for every frame, as it does not search.
    pub fn glance(&self, current: &Image) -> Result<Sighting, MeasureError> {
        let screen_diff = pixels::diff(&self.screen, current, &DiffOptions::default())?.share;
        let score = pixels::score_at(current, &self.crop, self.rect.x, self.rect.y);
        Ok(Sighting { screen_diff, score_at_box: score.expect("the screens have one size") })
    }

    /// The whole search, for when the screen comes to rest.
    pub fn measure(&self, current: &Image) -> Result<Measurement, MeasureError> {
        measure(&self.screen, current, Some(self.rect))
    }
}
