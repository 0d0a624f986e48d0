//! Input for a live screen.

use gloo_timers::callback::Timeout;
use stillframe_messages::{Input, Request};

use crate::{model::Model, store::update};

/// Keys, wheel turns and clicks this close together make one command, as they would in a test.
const GATHER_MS: u32 = 350;
/// How far apart the two clicks of a double click may be, in pixels.
const DOUBLE_CLICK_REACH: f64 = 8.0;

impl Model {
    pub fn send_input(&mut self, input: Input) {
        self.sources.is_screen_in_use = true;
        let gathered = self.stage.gathering.take().map(|(gathered, _)| gathered);
        let input = match (gathered, input) {
            (Some(Input::Type(text)), Input::Type(more)) => Input::Type(text + &more),
            (Some(Input::Click(at)), Input::Click(again))
                if (at.x - again.x).hypot(at.y - again.y) <= DOUBLE_CLICK_REACH =>
            {
                Input::DoubleClick(at)
            }
            (
                Some(Input::Scroll { at, direction, amount }),
                Input::Scroll { direction: same, amount: more, .. },
            ) if direction == same => Input::Scroll { at, direction, amount: amount + more },
            (gathered, input) => {
                gathered
                    .into_iter()
                    .for_each(|gathered| self.sources.send(Request::Input(gathered)));
                input
            }
        };
        if let Input::Type(_) | Input::Scroll { .. } | Input::Click(_) = input {
            self.stage.gathering =
                Some((input, Timeout::new(GATHER_MS, || update(Model::flush_input))));
        } else {
            self.sources.send(Request::Input(input));
        }
    }

    fn flush_input(&mut self) {
        if let Some((input, _)) = self.stage.gathering.take() {
            self.sources.send(Request::Input(input));
        }
    }
}
