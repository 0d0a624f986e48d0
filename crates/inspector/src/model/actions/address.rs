//! The address bar keeps the session, step, time, view and settings.

use stillframe_core::{settings::Settings, text};
use stillframe_messages::Severity;
use web_sys::{Url, UrlSearchParams};

use crate::{
    browser::launch::{page_address, replace_address},
    model::{Model, Motion, Panel, Selection, stage::View},
};

fn slug(name: &str) -> String {
    name.to_lowercase().replace(' ', "-")
}

fn named<T: Copy>(choices: &[(T, &str)], wanted: Option<String>) -> Option<T> {
    choices.iter().find(|(_, name)| Some(slug(name)) == wanted).map(|(choice, _)| *choice)
}

fn name_of<T: PartialEq>(choices: &[(T, &str)], chosen: T) -> Option<String> {
    choices.iter().skip(1).find(|(choice, _)| *choice == chosen).map(|(_, name)| slug(name))
}

impl Model {
    pub fn read_address(&mut self, address: &Url) {
        let hash = address.hash();
        let Ok(fields) = UrlSearchParams::new_with_str(hash.trim_start_matches('#')) else {
            return;
        };
        // People count from 1.
        let index = |name| fields.get(name)?.parse::<usize>().ok()?.checked_sub(1);
        let t = fields.get("t").and_then(|t| t.parse::<f64>().ok()).filter(|t| t.is_finite());
        let selection =
            index("step").map(Selection::Step).or(index("lookup").map(Selection::Lookup));
        match fields.get("run") {
            Some(key) if self.library.iter().any(|listing| listing.key == key) => {
                self.show_session(key)
            }
            key => self.awaited = key,
        }
        selection.into_iter().for_each(|selection| self.choose(selection));
        if let Some(t) = t {
            (self.playhead, self.motion, self.has_chosen) = (t.max(0.0), Motion::Still, true);
        }
        (self.poll, self.awaited_page) = (index("poll"), index("page"));
        self.stage.view = named(&View::NAMED, fields.get("view")).unwrap_or_default();
        self.panel = named(&Panel::NAMED, fields.get("panel")).unwrap_or(self.panel);
        match Settings::from_json(fields.get("settings").as_deref().unwrap_or("{}")) {
            Ok(read) => self.tuning.change(|settings| *settings = read),
            Err(error) => self.notify(
                Severity::Error,
                format!("The settings in the address were left out: {error}."),
            ),
        }
    }

    pub fn write_address(&self) {
        let Some(recording) = self.recording.as_ref().filter(|recording| recording.is_loaded())
        else {
            return;
        };
        let Ok(fields) = UrlSearchParams::new() else { return };
        let set = |name, value: Option<String>| {
            value.into_iter().for_each(|value| fields.set(name, &value))
        };
        let number = |index: usize| (index + 1).to_string();
        set("run", Some(recording.key.clone()));
        set("page", recording.outline.pages.iter().position(|page| page.shown).map(number));
        if self.motion != Motion::Following {
            match self.selection {
                Some(Selection::Step(step)) => set("step", Some(number(step))),
                Some(Selection::Lookup(lookup)) => set("lookup", Some(number(lookup))),
                None => {}
            }
            set("poll", self.poll.map(number));
            set("t", (self.motion != Motion::AtWaitEnd).then(|| text::trimmed(self.playhead, 3)));
        }
        set("view", name_of(&View::NAMED, self.stage.view));
        set("panel", name_of(&Panel::NAMED, self.panel));
        set(
            "settings",
            self.tuning.is_changed().then(|| self.tuning.settings.to_json().to_string()),
        );
        let address = page_address();
        let before = address.hash();
        address.set_hash(&String::from(fields.to_string()));
        if address.hash() != before {
            replace_address(&address);
        }
    }
}
