//! The verdict of every step.

use std::mem;

use stillframe_core::{
    diagnose::{StepReport, Viewpoint, opening_step},
    frames::Paused,
    measure::evidence_until,
    ready::Ready,
    settings::Settings,
    timeline::Timeline,
};
use stillframe_messages::{Key, StepResult, Update, WaitRow};

use super::{pace, rows::wait_row};
use crate::{
    browser::{now, tell},
    library::OpenSession,
};

/// Each batch of verdicts redraws the timeline, so they are sent no more often than this.
const SHORTEST_PAUSE_MS: f64 = 50.0;

#[derive(Default)]
pub struct StepVerdicts {
    viewpoint: Viewpoint,
    /// `None` where a step is still to be judged. They are kept without their polls.
    reports: Vec<Option<StepReport>>,
    was_judged: Vec<bool>,
    /// The step whose whole report the inspector has.
    selected: Option<usize>,
    /// Goes up whenever the selected step's evidence may have changed.
    pub revision: u64,
    has_sent_opening: bool,
    unsent: Vec<StepResult>,
    sent_at: f64,
}

impl StepVerdicts {
    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// How many are judged, of how many.
    pub fn progress(&self) -> (usize, usize) {
        (self.reports.iter().flatten().count(), self.reports.len())
    }

    pub fn is_due(&self, step: usize) -> bool {
        self.reports.get(step).is_some_and(Option::is_none)
    }

    pub fn viewpoint(&self) -> Viewpoint {
        self.viewpoint
    }

    pub fn start_over(&mut self, viewpoint: Viewpoint) {
        self.viewpoint = viewpoint;
        self.reports.fill(None);
        self.selected = None;
    }

    /// Forgets the verdicts that records from this time on may change.
    pub fn forget_from(&mut self, timeline: &Timeline, from: f64) {
        let steps = timeline.actions.len();
        self.reports.resize(steps, None);
        self.was_judged.resize(steps, false);
        for step in (0..steps).rev().take_while(|&step| evidence_until(timeline, step) >= from) {
            self.reports[step] = None;
            self.revision += u64::from(self.selected.take_if(|it| *it == step).is_some());
        }
    }

    pub fn report_selected(
        &mut self,
        open: &mut OpenSession,
        step: Option<usize>,
        settings: &Settings,
    ) -> Result<(), Paused> {
        let step = step.filter(|&step| step < self.reports.len());
        if let Some(step) = step.filter(|_| step != self.selected) {
            let report = open.analyser.report(open.session.timeline(), step, settings)?;
            self.keep(open, report.clone())?;
            tell(&open.key, Update::Report(Box::new(report)));
            self.send_results(&open.key);
        }
        self.selected = step;
        Ok(())
    }

    pub fn judge(
        &mut self,
        open: &mut OpenSession,
        step: usize,
        settings: &Settings,
    ) -> Result<(), Paused> {
        let report = open.analyser.report(open.session.timeline(), step, settings)?;
        self.keep(open, report)?;
        pace::checkpoint()
    }

    /// Renews only the verdicts that the inspector already shows.
    pub fn judge_again(
        &mut self,
        open: &mut OpenSession,
        settings: &Settings,
    ) -> Result<(), Paused> {
        for step in 0..self.reports.len() {
            if self.was_judged[step] && self.is_due(step) {
                self.judge(open, step, settings)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, open: &mut OpenSession, report: StepReport) -> Result<(), Paused> {
        let (step, viewpoint) = (report.step, self.viewpoint);
        let mut before = None;
        if viewpoint == Viewpoint::WhatIf {
            let untuned =
                open.analyser.report(open.session.timeline(), step, &Settings::default())?;
            let row = wait_row(&untuned, untuned.wait(Viewpoint::Recorded));
            before = Some(WaitRow { polls: Vec::new(), ..row });
        }
        let (shown, Ready { at, earliest, latest, .. }) = (report.wait(viewpoint), report.ready);
        let delay = report.delay(shown);
        self.unsent.push(StepResult {
            step,
            shown: wait_row(&report, shown),
            before,
            untaken: report.untaken_wait(viewpoint).map(|wait| wait_row(&report, wait)),
            ready: (
                delay.elapsed(at.unwrap_or(earliest)),
                at.or(latest).map(|it| delay.elapsed(it)),
            ),
            delay,
        });
        self.reports[step] = Some(report.without_polls());
        self.was_judged[step] = true;
        Ok(())
    }

    /// For when every step is judged.
    pub fn conclude(&mut self, open: &OpenSession) {
        if !mem::replace(&mut self.has_sent_opening, true) {
            let opening = opening_step(open.session.timeline(), self.reports.iter().flatten());
            self.send_results(&open.key);
            opening.into_iter().for_each(|step| tell(&open.key, Update::Opening(step)));
        }
    }

    pub fn publish(&mut self, key: &Key) {
        if now() - self.sent_at >= SHORTEST_PAUSE_MS {
            self.send_results(key);
        }
    }

    fn send_results(&mut self, key: &Key) {
        if self.has_unsent() {
            tell(key, Update::Results(mem::take(&mut self.unsent)));
            self.sent_at = now();
        }
    }
}
