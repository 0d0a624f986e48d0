//! What was measured. The results of several shards merge by being joined.

use std::{collections::BTreeMap, fs, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use stillframe_core::{
    cache::{CacheResult, Command, Miss, Risk, Strategy},
    geometry::{Rect, Size},
    timeline::ImageId,
    wait::{Cause, Complete},
};
use stillframe_session::{limits, ranking::Outcome};

/// Marks the JSON of a report, near its start.
pub(super) const FORMAT: &str = "stillframe-check-1";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub sessions: Vec<CheckedSession>,
    /// Files that could not be judged. Each message names its file.
    pub errors: Vec<Problem>,
    /// Videos that were found in folders.
    pub skipped: Vec<Problem>,
    /// Small JPEGs in base64, by their content's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckedSession {
    pub path: String,
    pub name: String,
    /// Whether its test did, where the recording says.
    pub passed: Option<bool>,
    pub frames: usize,
    pub duration_ms: f64,
    pub waits: Vec<CheckedWait>,
    pub lookups: Vec<CheckedLookup>,
    pub warnings: Vec<String>,
}

/// Times other than `t` count from the action.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckedWait {
    /// From 1.
    pub step: usize,
    /// From 1, for a step on another page of a trace than the one that opens by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    pub t: f64,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub ready_at: Option<f64>,
    pub ended_at: f64,
    pub complete: Option<Complete>,
    pub summary: String,
    pub cause: Option<Cause>,
    /// The command that opens it in the inspector.
    pub open: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key_frames: Vec<KeyFrame>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckedLookup {
    pub t: f64,
    pub command: Command,
    pub description: String,
    pub location: Option<String>,
    /// In the model of the cache.
    pub hit: bool,
    pub strategy: Option<Strategy>,
    pub miss: Option<Miss>,
    pub message: String,
    pub risks: Vec<Risk>,
    /// It has risks, and the server did not report a miss.
    pub risky: bool,
    pub reported: Option<CacheResult>,
    pub open: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key_frames: Vec<KeyFrame>,
}

#[derive(Serialize, Deserialize)]
pub struct KeyFrame {
    pub caption: String,
    /// What `regions` are measured in.
    pub screen: Size,
    pub regions: Vec<Rect>,
    /// A key of [`Results::images`], once it is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Unknown for a frame from a shard.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub session: usize,
    pub page: Option<usize>,
    pub image: ImageId,
}

impl CheckedWait {
    /// Its verdict, marked if it is a what-if.
    pub fn verdict(&self) -> String {
        format!("{}{}", self.outcome.verdict, if self.outcome.what_if { " (what-if)" } else { "" })
    }

    pub fn explanation(&self) -> String {
        let cause =
            self.cause.as_ref().map_or(String::new(), |cause| format!(" {}", cause.message));
        let page = self
            .page
            .map_or(String::new(), |page| format!(" This is on page {page} of the trace."));
        format!("{}{cause}{page}", self.summary)
    }
}

impl CheckedLookup {
    pub fn title(&self) -> String {
        format!("{} {}", self.command.name(), self.description)
    }

    pub fn explanation(&self) -> String {
        let risks = self.risks.iter().map(|risk| &*risk.message);
        risks.chain([&*self.message]).collect::<Vec<_>>().join(" ")
    }
}

impl Results {
    pub fn is_shard(path: &Path) -> bool {
        let mut head = Vec::new();
        path.is_file()
            && fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut head)).is_ok()
            && String::from_utf8_lossy(&head).contains(&format!("\"{FORMAT}\""))
    }

    pub fn read_shard(path: &Path) -> Result<Self> {
        let read = || {
            let limit = limits::HELD_BYTES;
            ensure!(path.metadata()?.len() <= limit, "it is past the limit of {} MiB", limit >> 20);
            let text = fs::read_to_string(path)?;
            Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
        };
        read().with_context(|| {
            format!("{}: cannot merge these results; check that shard again", path.display())
        })
    }

    pub fn merge(&mut self, shard: Self) {
        self.sessions.extend(shard.sessions);
        self.errors.extend(shard.errors);
        self.skipped.extend(shard.skipped);
        self.images.extend(shard.images);
    }
}

/// A command to paste into a shell. Quoting keeps a strange name from being run.
pub fn open_command(paths: &[&str], options: &str) -> String {
    let word = |path: &&str| {
        // Else it could be taken for an option or a command.
        let is_ambiguous = path.starts_with('-') || !path.contains(['/', '\\', '.']);
        let path = format!("{}{path}", if is_ambiguous { "./" } else { "" });
        let is_plain =
            |c: char| c.is_alphanumeric() || "_-./:@+,".contains(c) || cfg!(windows) && c == '\\';
        match path.chars().all(is_plain) {
            true => path,
            false if cfg!(windows) => format!("'{}'", path.replace('\'', "''")),
            false => format!("'{}'", path.replace('\'', r"'\''")),
        }
    };
    format!("stillframe {} {options}", paths.iter().map(word).collect::<Vec<_>>().join(" "))
}
