//! What the commands that judge recordings share: settings, and work on every step on all cores.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use stillframe_core::{
    diagnose::Analyser,
    frames::{Frames, Paused},
    memory::Memory,
    settings::{Settings, StepSettings},
    text,
    timeline::Timeline,
};
use stillframe_session::{Found, Session, Shape, find};

use crate::{learned::Learned, output::log};

const FRAME_BYTES: usize = 128 << 20;
const MEASUREMENT_BYTES: usize = 96 << 20;
/// Fewer steps are not worth opening the recording again on another thread.
const FEWEST_STEPS_A_THREAD: usize = 16;
/// Each thread has caches of its own.
const MOST_THREADS: usize = 8;

/// The settings in a JSON file, else the defaults.
pub fn read_settings(path: Option<&Path>) -> Result<Settings> {
    let Some(path) = path else { return Ok(Settings::default()) };
    let read = || {
        let text = fs::read_to_string(path)?;
        anyhow::Ok(Settings::from_json(text.trim_start_matches('\u{feff}'))?)
    };
    read().with_context(|| format!("cannot read the settings in {}", path.display()))
}

/// Which of the settings' overrides fit no step of any of the recordings that it has seen.
pub struct UnmatchedOverrides<'a> {
    settings: &'a Settings,
    left: Mutex<Vec<&'a StepSettings>>,
}

impl<'a> UnmatchedOverrides<'a> {
    pub fn of(settings: &'a Settings) -> Self {
        Self { settings, left: Mutex::new(settings.steps.iter().collect()) }
    }

    pub fn see(&self, timeline: &Timeline) {
        let unmatched = self.settings.unmatched_overrides(timeline);
        self.left.lock().unwrap().retain(|it| unmatched.contains(it));
    }

    /// Names each on standard error.
    pub fn warn(self) {
        for unmatched in self.left.into_inner().unwrap() {
            log(&format!("stillframe: {}", text::unmatched_override(unmatched)));
        }
    }
}

/// As `check` does, it passes over a video unless that is named.
pub fn find_recordings(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = find(paths).into_iter().collect::<Result<Vec<_>, _>>()?;
    found.retain(|found| found.is_named || found.recording.shape != Shape::CheckResults);
    for video in
        found.extract_if(.., |found| !found.is_named && found.recording.shape == Shape::Video)
    {
        log(&format!("stillframe: {}: a video is passed over.", video.path()));
    }
    Ok(found)
}

/// Shows only on a terminal. Its length grows as recordings are opened.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} steps");
    ProgressBar::new(0).with_style(style.expect("the template is valid"))
}

/// A recording that is open, and where to open it again.
pub struct OpenRecording {
    pub found: Found,
    pub page: Option<usize>,
    pub session: Session,
    memory: Option<Arc<Memory>>,
}

impl OpenRecording {
    /// Refuses one that has steps and no image to judge them by.
    pub fn open(found: Found, page: Option<usize>) -> Result<Self> {
        let session = found.open(page)?;
        session.check_has_screen(&found.path())?;
        Ok(Self { session, found, page, memory: None })
    }

    pub fn recalling(self, learned: &Learned) -> Result<Self> {
        Ok(Self { memory: learned.memory_for(self.session.timeline())?, ..self })
    }

    /// The results are in the order of the steps.
    pub fn map_steps<T: Send>(
        &self,
        progress: &ProgressBar,
        work: impl Fn(&mut Analyser, &Timeline, usize) -> Result<T, Paused> + Sync,
    ) -> Result<Vec<T>> {
        let count = self.session.timeline().actions.len();
        progress.inc_length(count as u64);
        let memory = &self.memory;
        let run = |session: &Session, steps: Range<usize>| -> Result<Vec<T>> {
            let frames = Frames::new(session.images(), FRAME_BYTES);
            let mut analyser = Analyser::new(frames, MEASUREMENT_BYTES);
            analyser.memory.clone_from(memory);
            let results = steps.map(|step| work(&mut analyser, session.timeline(), step));
            Ok(results.inspect(|_| progress.inc(1)).collect::<Result<_, _>>()?)
        };
        let threads =
            rayon::current_num_threads().min(MOST_THREADS).min(count / FEWEST_STEPS_A_THREAD);
        if threads < 2 {
            return run(&self.session, 0..count);
        }
        let (found, page) = (&self.found, self.page);
        let parts = (0..threads).into_par_iter().map(|part| {
            let session = found.open(page)?;
            let steps = session.timeline().actions.len().min(count);
            run(&session, steps * part / threads..steps * (part + 1) / threads)
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
