//! The core's results, in the compact forms that the inspector draws.

use stillframe_core::{
    diagnose::{Basis, Driver, StepReport, WaitReport},
    measure::{FrameDiff, FrameState, traffic_track, z_scores},
    races::plain_calls,
    settings::Settings,
    timeline::{Action, Lookup, Timeline},
};
use stillframe_messages::{FrameRow, Outline, PollRow, Step, Tracks, TrafficRow, WaitRow};

use crate::library::OpenSession;

#[derive(Clone, Copy)]
pub struct Measured {
    pub percent: f64,
    pub flags: u16,
    /// A stale value stays on the chart until its successor is ready.
    pub is_fresh: bool,
}

impl From<FrameDiff> for Measured {
    fn from(diff: FrameDiff) -> Self {
        let flags = match diff.state {
            FrameState::Broken => FrameRow::BROKEN,
            FrameState::Resized => FrameRow::RESIZED,
            _ if diff.pixels > 0 => FrameRow::MOVED,
            _ => 0,
        };
        Self { percent: diff.percent.unwrap_or(f64::NAN), flags, is_fresh: true }
    }
}

pub fn tracks(timeline: &Timeline, frames: &[Measured], settings: &Settings) -> Tracks {
    let known = frames.iter().map(|frame| frame.percent).filter(|percent| !percent.is_nan());
    let mut scores = z_scores(known, settings.testdriver.screen_window).into_iter();
    let row = |(index, measured): (usize, &Measured)| {
        let frame = timeline.frames[index];
        let z = if measured.percent.is_nan() { None } else { scores.next() };
        let flag = |is_set: bool, flag: u16| if is_set { flag } else { 0 };
        FrameRow {
            t: frame.t,
            until: timeline.known_until(index),
            percent: measured.percent as f32,
            z: or_nan(z),
            image: frame.image.0,
            source: frame.source,
            flags: measured.flags
                | flag(frame.lossy, FrameRow::LOSSY)
                | flag(frame.look, FrameRow::LOOK),
        }
    };
    let points = traffic_track(timeline, settings);
    let traffic = points.iter().map(|point| TrafficRow {
        t: point.t,
        from: point.from,
        rx: point.rx as f32,
        tx: or_nan(point.tx),
        rx_z: point.rx_z as f32,
        tx_z: or_nan(point.tx_z),
        pending: point.pending.map_or(f64::NAN, f64::from),
    });
    Tracks {
        end: timeline.end,
        frames: frames.iter().enumerate().map(row).collect(),
        traffic: traffic.collect(),
    }
}

fn or_nan(value: Option<f64>) -> f32 {
    value.map_or(f32::NAN, |value| value as f32)
}

pub fn wait_row(report: &StepReport, wait: &WaitReport) -> WaitRow {
    let is_what_if = wait.basis == Basis::Simulated;
    let polls = wait.polls.iter().map(|poll| {
        let status = poll.status;
        let percent =
            if poll.previous.is_some() { status.diff_from_last } else { status.diff_from_initial };
        let percent =
            Some(percent).filter(|_| wait.checks_screen() && !poll.blind && poll.steady.is_none());
        PollRow {
            t: if is_what_if { report.t + status.elapsed } else { poll.t },
            percent: or_nan(percent),
            z: or_nan(poll.screen_z),
            rx_z: or_nan(poll.rx_z),
            tx_z: or_nan(poll.tx_z),
        }
    });
    let WaitReport { verdict, ended_ms, early_ms, wasted_ms, .. } = *wait;
    WaitRow {
        verdict,
        is_what_if,
        counts: wait.basis != Basis::TestEnd,
        ended_ms,
        early_ms,
        wasted_ms,
        polls: polls.collect(),
    }
}

pub fn outline(open: &OpenSession) -> Outline {
    let timeline = open.session.timeline();
    let action = |action: &Action| Step {
        t: action.t,
        input_at: action.input_time(),
        waited_until: action.waited_until(),
        command: action.command.clone(),
        label: action.label.clone().unwrap_or_default(),
    };
    let lookup = |lookup: &Lookup| Step {
        t: lookup.t,
        input_at: lookup.t,
        waited_until: None,
        command: lookup.command.clone(),
        label: lookup.description.clone(),
    };
    Outline {
        is_playwright: Driver::of(timeline) == Driver::Playwright,
        is_streaming: open.streaming,
        settings: Settings::as_recorded(timeline),
        resolution: timeline.resolution,
        resizes: timeline.resizes.clone(),
        warnings: timeline.warnings.clone(),
        failure: timeline.failure.clone(),
        pages: open.session.pages().to_vec(),
        steps: timeline.actions.iter().map(action).collect(),
        lookups: timeline.lookups.iter().map(lookup).collect(),
        calls: plain_calls(timeline),
        requests: timeline.requests.clone(),
    }
}
