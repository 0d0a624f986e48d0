//! Another run, laid beside the one in focus.

use stillframe_core::{
    diagnose::{StepReport, Viewpoint},
    frames::Paused,
    runs::{RunComparison, StepPair},
    settings::Settings,
};
use stillframe_messages::{Comparison, Key, Tracks, Twin};

use crate::{
    analysis::{
        pace,
        rows::{Measured, tracks, wait_row},
    },
    library::OpenSession,
    workspace::Workspace,
};

/// `frames` keeps what was measured before a pause.
pub fn measure(open: &mut OpenSession, frames: &mut Vec<Measured>) -> Result<Tracks, Paused> {
    let (timeline, settings) = (open.session.timeline(), Settings::default());
    for index in frames.len()..timeline.frames.len() {
        pace::checkpoint()?;
        frames.push(open.analyser.meter.frame_diff(timeline, index, &settings)?.into());
    }
    open.analyser.meter.release();
    Ok(tracks(timeline, frames, &settings))
}

/// The reports and the tracks are the other run's.
pub fn of(
    workspace: &Workspace,
    [own, other]: [&Key; 2],
    runs: RunComparison,
    reports: &[StepReport],
    tracks: Tracks,
) -> Option<Comparison> {
    let input_at = |key, step: usize| {
        Some(workspace.library.get(key)?.session.timeline().actions.get(step)?.input_time())
    };
    let twin = |pair: &StepPair| {
        let step = pair.first?;
        Some(Twin { step, own_t: input_at(own, step)?, other_t: input_at(other, pair.second?)? })
    };
    let twins: Vec<_> = runs.pairs.iter().filter_map(twin).collect();
    let waits = reports.iter().map(|it| wait_row(it, it.wait(Viewpoint::Recorded))).collect();
    let overlay = align(&tracks, &twins);
    Some(Comparison { other: other.clone(), runs, waits, tracks, twins, overlay })
}

/// Moves each step's stretch of `tracks` to its twin, and cuts it where either run goes on.
fn align(tracks: &Tracks, twins: &[Twin]) -> Tracks {
    let mut aligned = Tracks::default();
    for (index, &Twin { own_t, other_t: from, .. }) in twins.iter().enumerate() {
        let offset = own_t - from;
        let to = twins.get(index + 1).map_or(f64::INFINITY, |it| it.other_t.min(it.own_t - offset));
        for mut frame in tracks.frames.iter().copied().filter(|frame| (from..to).contains(&frame.t))
        {
            frame.t += offset;
            aligned.frames.push(frame);
        }
        for mut row in tracks.traffic.iter().copied().filter(|row| (from..to).contains(&row.t)) {
            (row.from, row.t) = (row.from.max(from) + offset, row.t + offset);
            aligned.traffic.push(row);
        }
    }
    aligned
}
