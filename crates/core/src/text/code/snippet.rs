//! The parts that snippets are made of.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    geometry::{Rect, Size},
    pixels::Image,
    races::Proof,
    step::StepId,
    text::numbers::count,
    timeline::ImageId,
};

/// As many as anyone would mend by hand in one go.
pub(super) const MOST_STEPS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snippet {
    pub title: String,
    /// Otherwise the test's runner takes it as it is.
    pub needs_waiter: bool,
    pub note: String,
    /// JavaScript, which is strict TypeScript too.
    pub code: String,
    /// What came late, for a step that is mended by waiting for it.
    pub crop: Option<Crop>,
    pub proof: Option<Proof>,
}

/// A part of one of a run's frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crop {
    /// Among the runs that the code is for.
    pub run: usize,
    pub image: ImageId,
    pub region: Rect,
    pub screen: Size,
}

impl Crop {
    /// With a little of what is around it, as a few changed letters alone say nothing.
    pub fn cut_from(&self, image: &Image) -> Option<Image> {
        const MARGIN: u32 = 16;
        let region = self.region.grown(MARGIN).rescaled(self.screen, image.size());
        image.crop(region.intersection(image.size().bounds())?).ok()
    }
}

/// A JSON value as people write it in JavaScript.
pub(super) fn literal(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            let leading = ["rule", "x", "y", "width"];
            fields.sort_by_key(|(name, _)| {
                leading.iter().position(|it| it == name).unwrap_or(leading.len())
            });
            let fields: Vec<_> =
                fields.iter().map(|(name, v)| format!("{name}: {}", literal(v))).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", "))
        }
        plain => plain.to_string(),
    }
}

pub(super) fn listing(entries: impl Iterator<Item = String>) -> Option<String> {
    let mut entries: Vec<String> = entries.collect();
    if entries.len() > MOST_STEPS {
        let more = count(entries.split_off(MOST_STEPS).len(), "more step");
        entries.push(format!("// And {more}."));
    }
    (!entries.is_empty()).then(|| entries.join("\n\n"))
}

/// Starts a comment that says which line of the test is meant.
pub(super) fn heading(id: &StepId) -> String {
    let location = id.location.as_ref().map(|location| format!(" at {}", quoted(location)));
    format!("// {}{}", quoted(&id.title()), location.unwrap_or_default())
}

/// A string literal that stays on one line, and reads as it runs.
pub fn quoted(text: &str) -> String {
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escaped =
        |c: char| if is_hidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Value::from(text).to_string().chars().map(escaped).collect()
}
