//! Input for a live screen.

use gloo_timers::callback::Timeout;
use stillframe_messages::{Input, Request};

use crate::{model::Model, store::update};

/// Keys and wheel turns this close together make one command, as they would in a test.
const GATHER_MS: u32 = 350;

impl Model {
    pub fn send_input(&mut self, input: Input) {
        let gathered = self.stage.gathering.take().map(|(gathered, _)| gathered);
        let input = match (gathered, input) {
            (Some(Input::Type(text)), Input::Type(more)) => Input::Type(text + &more),
            (
                Some(Input::Scroll { direction, amount }),
                Input::Scroll { direction: same, amount: more },
            ) if direction == same => Input::Scroll { direction, amount: amount + more },
            (gathered, input) => {
                gathered
                    .into_iter()
                    .for_each(|gathered| self.sources.send(Request::Input(gathered)));
                input
            }
        };
        if let Input::Type(_) | Input::Scroll { .. } = input {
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
