//! What was measured. The results of several shards merge by being joined.

use std::{
    collections::{BTreeMap, HashSet},
    io::Read,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use stillframe_core::{
    cache::{CacheResult, Command, Miss, MissKind, Strategy},
    geometry::{Rect, Size},
    races::{Certainty, IdleSleep, Race, Story},
    rule::Complete,
    runs::StepVerdict,
    text::command_line,
    timeline::ImageId,
};
use stillframe_session::{Found, limits};

use crate::output::{WordedCause, WordedRisk, program_name};

/// Marks the JSON of a report.
pub(super) const FORMAT: &str = "stillframe-check-2";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub sessions: Vec<CheckedSession>,
    /// Files that could not be judged. Each message names its file.
    pub errors: Vec<Problem>,
    /// Videos that were found in folders, and images with no steps.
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
    /// It has a finding that counts against the default limits.
    pub flagged: bool,
    pub failure: Option<Finding>,
    pub latent: Vec<Finding>,
    #[serde(skip)]
    pub sleeps: Vec<IdleSleep>,
    pub frames: usize,
    pub duration_ms: f64,
    pub waits: Vec<CheckedWait>,
    pub lookups: Vec<CheckedLookup>,
    pub warnings: Vec<String>,
    /// What its findings are worked out from, here and again when shards are merged. The page that
    /// opens by default comes first.
    pub stories: Vec<Story>,
}

/// Why a run failed, or a race that it got away with.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Finding {
    pub kind: FindingKind,
    /// Timing explains it.
    pub explained: bool,
    pub certainty: Option<Certainty>,
    /// The `file:line` whose effect was not awaited, and that of the step which ran too soon.
    pub action: Option<String>,
    pub reader: Option<String>,
    /// The slow request's path.
    pub request: Option<String>,
    pub summary: String,
    /// Equal for the same finding in other runs, and its line in the file of accepted findings.
    pub id: String,
    pub accepted: bool,
    pub fix: Option<WordedFix>,
    /// The commands that make it happen every time, and that open it in the inspector.
    pub prove: Option<String>,
    pub open: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key_frames: Vec<KeyFrame>,
    #[serde(skip)]
    pub race: Option<Race>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Race,
    Latent,
    NotTiming,
    #[default]
    Unknown,
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::Latent => "latent",
            Self::NotTiming => "not timing",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct WordedFix {
    pub note: String,
    pub code: String,
    /// In place of the code, with its own note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl Finding {
    pub fn counts(&self) -> bool {
        self.explained && !self.accepted
    }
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
    pub judged: StepVerdict,
    pub ready_at: Option<f64>,
    pub ended_at: f64,
    pub complete: Option<Complete>,
    pub summary: String,
    pub cause: Option<WordedCause>,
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
    pub risks: Vec<WordedRisk>,
    /// It has risks, and the server did not report a miss.
    pub risky: bool,
    #[serde(skip_deserializing)]
    pub accepted: bool,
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    pub session: usize,
    pub page: Option<usize>,
    pub image: ImageId,
    /// Where only this part of a screen of this size is wanted.
    pub crop: Option<(Rect, Size)>,
}

impl CheckedWait {
    /// Its verdict, marked if it is a what-if.
    pub fn verdict(&self) -> String {
        format!("{}{}", self.judged.verdict, if self.judged.what_if { " (what-if)" } else { "" })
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
    /// Whether the model of the cache had anything to say about it.
    pub fn is_judged(&self) -> bool {
        self.miss.is_none_or(|miss| !matches!(miss.kind, MissKind::Unknown | MissKind::CacheOff))
    }

    pub fn counts(&self) -> bool {
        self.risky && !self.accepted
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.command.name(), self.description)
    }

    pub fn explanation(&self) -> String {
        let risks = self.risks.iter().map(|risk| &*risk.message);
        risks.chain([&*self.message]).collect::<Vec<_>>().join(" ")
    }
}

impl CheckedSession {
    pub fn test(&self) -> &str {
        self.stories.first().map_or(&self.name, |story| &story.name)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.failure.iter().chain(&self.latent)
    }

    pub fn key_frames_mut(&mut self) -> impl Iterator<Item = &mut KeyFrame> {
        let of_findings =
            self.failure.iter_mut().chain(&mut self.latent).map(|it| &mut it.key_frames);
        let of_waits = self.waits.iter_mut().map(|wait| &mut wait.key_frames);
        of_findings
            .chain(of_waits)
            .chain(self.lookups.iter_mut().map(|it| &mut it.key_frames))
            .flatten()
    }

    /// Equal for two checks of one recording, wherever it was moved in between. Two runs of a test
    /// never agree in all these times.
    fn fingerprint(&self) -> String {
        let times: Vec<_> = self.waits.iter().map(|wait| (wait.t, wait.ready_at)).collect();
        let file = Path::new(&self.path).file_name();
        format!("{:?}", (file, &self.name, self.frames, self.duration_ms, times))
    }
}

impl Results {
    pub fn read_shard(found: &Found) -> Result<Self> {
        #[derive(Deserialize)]
        struct Marked {
            format: String,
        }
        let read = || {
            let (limit, mut text) = (limits::HELD_BYTES, String::new());
            found.reader()?.take(limit + 1).read_to_string(&mut text)?;
            ensure!(text.len() as u64 <= limit, "it is past the limit of {} MiB", limit >> 20);
            let text = text.trim_start_matches('\u{feff}');
            ensure!(!text.trim().is_empty(), "the file is empty");
            let Marked { format } = serde_json::from_str(text)?;
            ensure!(format == FORMAT, "its format is {format}, and this Stillframe reads {FORMAT}");
            let shard: Self = serde_json::from_str(text)?;
            let mut stories = shard.sessions.iter().flat_map(|session| &session.stories);
            ensure!(stories.all(Story::is_whole), "it names a step that it does not have");
            Ok(shard)
        };
        read().with_context(|| {
            format!(
                "{}: cannot merge this as a shard's results. Check that shard again, or remove it",
                found.path()
            )
        })
    }

    /// A recording that was judged just now replaces what a shard says of it.
    pub fn merge(&mut self, shards: Vec<Self>) {
        let fresh: HashSet<String> =
            self.sessions.iter().map(CheckedSession::fingerprint).collect();
        for shard in shards {
            self.sessions
                .extend(shard.sessions.into_iter().filter(|it| !fresh.contains(&it.fingerprint())));
            self.errors.extend(shard.errors);
            self.skipped.extend(shard.skipped);
            self.images.extend(shard.images);
        }
    }
}

/// A command of this program's, to paste into a shell.
pub fn own_command(arguments: &[String]) -> String {
    command_line(program_name(), arguments, cfg!(windows))
}

pub fn open_command(paths: &[&str], options: &str) -> String {
    let word = |path: &&str| {
        // Else it could be taken for an option or a command.
        let is_ambiguous = path.starts_with('-') || !path.contains(['/', '\\', '.']);
        format!("{}{path}", if is_ambiguous { "./" } else { "" })
    };
    own_command(
        &paths
            .iter()
            .map(word)
            .chain(options.split_whitespace().map(Into::into))
            .collect::<Vec<_>>(),
    )
}
