//! Works out whatever the inspector's focus still lacks, the most urgent first.

mod burst_offers;
mod digest;
mod frame_tracks;
pub mod helper;
mod helpers;
mod jobs;
mod lookups;
pub mod pace;
mod paint;
mod rows;
mod scene;
mod session;
mod step_verdicts;
mod stories;
mod suite;

use std::mem::replace;

use gloo_timers::future::TimeoutFuture;
use stillframe_core::frames::Paused;
use stillframe_messages::{Event, Listing, Progress};

use self::{
    jobs::Jobs, lookups::Lookups, scene::Painter, session::SessionAnalysis, stories::Stories,
    suite::Suite,
};
use crate::{
    browser::{now, post, timing::race, yield_to_browser},
    workspace::{self, Workspace},
};

/// How long to sleep when the only work left is being held back.
const TICK_MS: u32 = 15;
const PROGRESS_MS: f64 = 200.0;

#[derive(Default)]
struct Analysis {
    listed: Vec<Listing>,
    listed_at_change: u64,
    visit: u32,
    session: Option<SessionAnalysis>,
    lookups: Lookups,
    stories: Stories,
    suite: Suite,
    jobs: Jobs,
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
            race(workspace::changed(), TimeoutFuture::new(TICK_MS)).await;
        } else {
            workspace::changed().await;
        }
    }
}

/// The browser lets in one message each time that it is yielded to. Recording comes before
/// analysis, so this yields until a live source has nothing more waiting.
async fn take_in_backlog() {
    const MOST_MS: f64 = 250.0;
    let started = now();
    workspace::take_change();
    loop {
        yield_to_browser().await;
        if !workspace::take_change() || now() - started > MOST_MS {
            return;
        }
    }
}

impl Analysis {
    fn is_holding_back(&self) -> bool {
        self.painter.awaits_rest()
            || self.jobs.is_holding_back()
            || self.session.as_ref().is_some_and(SessionAnalysis::is_holding_back)
    }

    fn list(&mut self, workspace: &Workspace) {
        if replace(&mut self.listed_at_change, workspace.changes) == workspace.changes {
            return;
        }
        let listings = workspace.library.listings();
        if listings != self.listed {
            post(&Event::Library(listings.clone()));
            self.stories.keep_open(&listings);
            self.listed = listings;
        }
    }

    /// One slice. It gives `Paused` while there is more to do.
    fn work(&mut self, workspace: &mut Workspace) -> Result<(), Paused> {
        self.list(workspace);
        // A picture that the user is waiting for goes before all but the selected step's verdict.
        let yields_to_painter = self.painter.is_behind(workspace) && self.slices.is_multiple_of(2);
        self.slices += 1;
        let key = workspace.focus.session.clone();
        let Some(open) = key.and_then(|key| workspace.library.get_mut(&key)) else {
            self.session = None;
            self.stories.dismiss_helpers();
            return Ok(());
        };
        let is_same_visit = replace(&mut self.visit, workspace.focus.visit) == self.visit;
        let session = self.session.take().filter(|session| is_same_visit && session.is_of(open));
        if session.is_none() {
            self.stories.forget_answer();
            self.lookups.forget_answer();
            self.jobs = Jobs::default();
        }
        let session = self.session.insert(session.unwrap_or_else(|| SessionAnalysis::new(open)));
        session.catch_up(open, &workspace.focus);
        session.publish(open);

        pace::start_slice();
        let mut result = session.report_selected(open, &workspace.focus);
        if yields_to_painter {
            return Err(Paused);
        }
        result = result.and_then(|()| self.background(workspace));
        if let Some((session, key)) = self.session.as_mut().zip(workspace.focus.session.as_ref()) {
            workspace.library.get(key).into_iter().for_each(|open| session.publish(open));
        }
        if result.is_ok() {
            self.stories.dismiss_helpers();
        }
        self.report_progress(result.is_err(), workspace.focus.is_on_suite);
        result
    }

    /// The panel's job and the analysis of the whole session take turns, so both move on.
    fn background(&mut self, workspace: &mut Workspace) -> Result<(), Paused> {
        let Some(session) = &mut self.session else { return Ok(()) };
        if workspace.focus.is_on_suite {
            return self.suite.work(workspace, &self.listed, &mut self.stories, &mut self.lookups);
        }
        let job_first = self.slices % 4 < 2 && !workspace.focus.is_dragging;
        if job_first {
            self.jobs.work(workspace, &mut self.stories, session.revision())?;
            self.lookups.work(workspace)?;
        }
        if let Some(open) =
            workspace.library.get_mut(session.key()).filter(|_| !workspace.focus.stopped)
        {
            session.work(open, &workspace.focus)?;
        }
        if !job_first && !workspace.focus.is_dragging {
            self.lookups.work(workspace)?;
            self.jobs.work(workspace, &mut self.stories, session.revision())?;
        }
        if !workspace.focus.is_dragging && !workspace.focus.stopped {
            self.stories.work(workspace, &mut self.lookups)?;
        }
        Ok(())
    }

    /// The suite's page shows its own.
    fn report_progress(&mut self, is_busy: bool, is_on_suite: bool) {
        if is_busy && now() - self.progress_at < PROGRESS_MS {
            return;
        }
        let progress = self.jobs.progress().or_else(|| self.session.as_ref()?.progress());
        let progress = progress.filter(|_| !is_on_suite);
        if progress != self.progress {
            post(&Event::Progress(progress.clone()));
            (self.progress, self.progress_at) = (progress, now());
        }
    }
}
