//! A memory as a file that can be committed: JSON, with a line for each step.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Memory, StepName, digest,
    lesson::{Cell, Lesson},
};
use crate::{geometry::Size, measure::fingerprint::Grid, pixels::Image};

const VERSION: u64 = 1;
/// `ready`, `before` and `interim`, and then the flags.
const PLANES: usize = 4;
/// Ten minutes, which no test waits for one step.
const LONGEST_MS: u32 = 600_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MemoryError {
    #[error("it has version {0} of learned waits, and this Stillframe reads version {VERSION}")]
    OtherVersion(u64),
    #[error("it does not hold learned waits ({0})")]
    Unreadable(String),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Saved {
    step: String,
    turn: usize,
    slowest_ms: u32,
    lull_ms: u32,
    size: Size,
    cells: String,
}

/// `test` is such as "cart.spec.ts › pays". Its words are for people, and its digest keeps tests apart.
pub fn file_name(test: &str, page: u32) -> String {
    let words = test.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    let page = if page > 1 { format!("-page-{page}") } else { String::new() };
    format!(
        "{}-{}{page}.json",
        &slug[slug.len().saturating_sub(60)..].trim_start_matches('-'),
        digest(test)
    )
}

fn unreadable(error: impl ToString) -> MemoryError {
    MemoryError::Unreadable(error.to_string())
}

impl Lesson {
    pub fn to_json(&self) -> Value {
        let plane = |byte: fn(&Cell) -> u8| self.cells.iter().map(byte);
        let flags = |cell: &Cell| {
            let flags = [cell.is_loose, cell.varies_before, cell.varies, cell.is_last];
            flags.into_iter().rfold(0, |bits, flag| bits << 1 | u8::from(flag))
        };
        // Most cells never change, and so these differences pack well.
        let bytes: Vec<u8> = (plane(|cell| cell.ready))
            .chain(plane(|cell| cell.before.wrapping_sub(cell.ready)))
            .chain(plane(|cell| {
                if cell.is_touched() { cell.interim.wrapping_sub(cell.before) } else { 0 }
            }))
            .chain(self.cells.iter().map(|cell| flags(cell) | u8::from(cell.is_touched()) << 4))
            .collect();
        let saved = Saved {
            step: self.name.digest.clone(),
            turn: self.name.turn,
            slowest_ms: self.slowest_ms as u32,
            lull_ms: self.lull_ms as u32,
            size: self.grid.image,
            cells: BASE64_STANDARD.encode(compress_to_vec(&bytes, 9)),
        };
        serde_json::to_value(saved).unwrap_or_default()
    }

    pub fn from_json(json: &Value) -> Result<Self, MemoryError> {
        let saved = Saved::deserialize(json).map_err(unreadable)?;
        Image::check_size(saved.size).map_err(unreadable)?;
        let grid = Grid::of(saved.size);
        let (count, packed) =
            (grid.count(), BASE64_STANDARD.decode(&saved.cells).map_err(unreadable)?);
        let bytes = decompress_to_vec_with_limit(&packed, count * PLANES).ok();
        let is_digest =
            saved.step.len() == 12 && saved.step.bytes().all(|it| it.is_ascii_hexdigit());
        let bytes = bytes
            .filter(|it| it.len() == count * PLANES && is_digest)
            .ok_or_else(|| unreadable("a step is damaged"))?;
        let cell = |at: usize| {
            let [ready, before, interim, flags] =
                std::array::from_fn(|plane| bytes[plane * count + at]);
            let [is_loose, varies_before, varies, is_last, is_touched] =
                std::array::from_fn(|bit| flags >> bit & 1 == 1);
            let before = before.wrapping_add(ready);
            let interim = if is_touched { interim.wrapping_add(before) } else { ready };
            Cell { before, interim, ready, is_loose, varies_before, varies, is_last }
        };
        Ok(Self {
            name: StepName { digest: saved.step, turn: saved.turn },
            grid,
            cells: (0..count).map(cell).collect(),
            slowest_ms: saved.slowest_ms.min(LONGEST_MS).into(),
            lull_ms: saved.lull_ms.min(LONGEST_MS).into(),
        })
    }
}

impl Memory {
    pub fn to_text(&self) -> String {
        let steps: Vec<_> =
            self.lessons.iter().map(|lesson| format!("\n{}", lesson.to_json())).collect();
        format!("{{\"learnedWaits\":{VERSION},\"steps\":[{}\n]}}\n", steps.join(","))
    }

    pub fn from_text(text: &str) -> Result<Self, MemoryError> {
        let json: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(unreadable)?;
        match (json["learnedWaits"].as_u64(), json["steps"].as_array()) {
            (Some(VERSION), Some(steps)) => {
                let lessons = steps.iter().map(|step| Lesson::from_json(step).map(Arc::new));
                Ok(Self { lessons: lessons.collect::<Result<_, _>>()? })
            }
            (Some(version @ 2..), _) => Err(MemoryError::OtherVersion(version)),
            _ => Err(unreadable("it has no version and steps")),
        }
    }
}
