//! Cuts long work into slices, so that a new request never waits long.

use std::{cell::Cell, rc::Rc};

use stillframe_core::{
    frames::{FrameSource, Paused},
    pixels::{Image, tiles::TileMap},
    timeline::ImageId,
};
use stillframe_session::Images;

use crate::browser::now;

const SLICE_MS: f64 = 8.0;

thread_local! {
    static DEADLINE: Cell<f64> = const { Cell::new(f64::INFINITY) };
}

pub fn start_slice() {
    DEADLINE.set(now() + SLICE_MS);
}

pub fn checkpoint() -> Result<(), Paused> {
    if now() > DEADLINE.get() { Err(Paused) } else { Ok(()) }
}

pub struct Paced(pub Rc<Images>);

impl FrameSource for Paced {
    fn load(&self, image: ImageId) -> Result<Image, String> {
        self.0.load(image)
    }

    fn tiles(&self, image: ImageId) -> Option<TileMap> {
        self.0.tiles(image)
    }

    fn paint(
        &self,
        image: ImageId,
        map: &TileMap,
        over: Option<(&TileMap, Image)>,
    ) -> Result<Image, String> {
        self.0.paint(image, map, over)
    }

    fn release(&self) {
        self.0.release();
    }

    fn should_pause(&self) -> bool {
        checkpoint().is_err()
    }
}
