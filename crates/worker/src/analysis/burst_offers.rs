//! Offers bursts of change as steps, where no test drove the screen, as on a video or a desktop.

use stillframe_core::{frames::Paused, measure::BurstSearch};
use stillframe_messages::Update;

use crate::{browser::tell, library::OpenSession};

/// A burst this near a step is that step's doing. People act no faster.
const EFFECT_MS: f64 = 1000.0;

#[derive(Default)]
pub struct BurstOffers {
    search: BurstSearch,
    offered: Option<Vec<f64>>,
}

impl BurstOffers {
    pub fn work(&mut self, open: &mut OpenSession) -> Result<(), Paused> {
        let timeline = open.session.timeline();
        let mut times = Vec::new();
        if timeline.actions.iter().all(|action| action.command == "action") {
            open.analyser.meter.find_bursts(timeline, &mut self.search)?;
            times.extend(self.search.bursts.iter().map(|burst| burst.t));
            times
                .retain(|t| timeline.actions.iter().all(|action| (t - action.t).abs() > EFFECT_MS));
        }
        if self.offered.as_ref() != Some(&times) {
            tell(&open.key, Update::Bursts(times.clone()));
            self.offered = Some(times);
        }
        Ok(())
    }
}
