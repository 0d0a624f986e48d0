//! Works out whatever the inspector's focus still lacks, the most urgent first.

mod lookups;
pub mod pace;
mod paint;
mod rows;
mod scene;
mod study;
mod survey;

use gloo_timers::future::TimeoutFuture;
use stillframe_core::frames::Paused;
use stillframe_messages::{Event, Key, Listing, Progress, Update};

use self::{lookups::Lookups, scene::Painter, study::Studies, survey::Survey};
use crate::{
    browser::{breathe, now, post},
    workspace::{self, Workspace},
};

/// How long to sleep when the only work left is being held back.
const TICK_MS: u32 = 15;
const PROGRESS_MS: f64 = 100.0;

fn tell(key: &Key, update: Update) {
    post(&Event::Session(key.clone(), update));
}

#[derive(Default)]
struct Analysis {
    listed: Vec<Listing>,
    survey: Option<Survey>,
    lookups: Lookups,
    studies: Studies,
    painter: Painter,
    progress: Option<Progress>,
    progress_at: f64,
    slices: u64,
}

pub async fn run() {
    let mut analysis = Analysis::default();
    loop {
        let is_unfinished = workspace::with(|workspace| analysis.work(workspace)).is_err();
        let is_painting = analysis.painter.paint().await;
        if is_unfinished || is_painting {
            take_in_backlog().await;
        } else if analysis.is_holding_back() {
            crate::live::race(workspace::changed(), TimeoutFuture::new(TICK_MS)).await;
        } else {
            workspace::changed().await;
        }
    }
}

/// The browser lets in one message for each breath. Recording comes before analysis, so this
/// breathes until a live source has nothing more waiting.
async fn take_in_backlog() {
    const MOST_MS: f64 = 250.0;
    let started = now();
    workspace::take_change();
    loop {
        breathe().await;
        if !workspace::take_change() || now() - started > MOST_MS {
            return;
        }
    }
}

impl Analysis {
    fn is_holding_back(&self) -> bool {
        self.painter.awaits_rest()
            || self.studies.is_holding_back()
            || self.survey.as_ref().is_some_and(Survey::is_holding_back)
    }

    /// One slice. It gives `Paused` while there is more to do.
    fn work(&mut self, workspace: &mut Workspace) -> Result<(), Paused> {
        let listings = workspace.library.listings();
        if listings != self.listed {
            post(&Event::Library(listings.clone()));
            self.listed = listings;
        }
        // A picture that the user is waiting for goes before all but the selected step's verdict.
        let yields_to_painter = self.painter.is_behind(workspace) && self.slices.is_multiple_of(2);
        self.slices += 1;
        let key = workspace.focus.session.clone();
        let Some(open) = key.and_then(|key| workspace.library.get_mut(&key)) else {
            self.survey = None;
            return Ok(());
        };
        let survey = self.survey.take().filter(|survey| survey.is_of(open));
        let survey = self.survey.insert(survey.unwrap_or_else(|| Survey::new(open)));
        survey.catch_up(open, &workspace.focus);
        survey.publish(open);

        pace::start_slice();
        let mut result = survey.report_selected(open, &workspace.focus);
        if yields_to_painter {
            return Err(Paused);
        }
        result = result.and_then(|()| self.background(workspace));
        if let Some((survey, key)) = self.survey.as_mut().zip(workspace.focus.session.as_ref()) {
            workspace.library.get(key).into_iter().for_each(|open| survey.publish(open));
        }
        self.report_progress(result.is_err());
        result
    }

    /// The panel's study and the survey of the whole session take turns, so both move on.
    fn background(&mut self, workspace: &mut Workspace) -> Result<(), Paused> {
        let Some(survey) = &mut self.survey else { return Ok(()) };
        let study_first = self.slices % 4 < 2 && !workspace.focus.is_dragging;
        if study_first {
            self.studies.work(workspace, survey.revision())?;
            self.lookups.work(workspace)?;
        }
        if let Some(open) =
            workspace.library.get_mut(survey.key()).filter(|_| !workspace.focus.stopped)
        {
            survey.work(open, &workspace.focus)?;
        }
        if !study_first && !workspace.focus.is_dragging {
            self.lookups.work(workspace)?;
            self.studies.work(workspace, survey.revision())?;
        }
        Ok(())
    }

    fn report_progress(&mut self, is_busy: bool) {
        if is_busy && now() - self.progress_at < PROGRESS_MS {
            return;
        }
        let progress = self.studies.progress().or_else(|| self.survey.as_ref()?.progress());
        if progress != self.progress {
            post(&Event::Progress(progress.clone()));
            (self.progress, self.progress_at) = (progress, now());
        }
    }
}
