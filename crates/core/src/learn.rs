//! What one passing run teaches of each step, found in hindsight.

use std::{rc::Rc, sync::Arc};

use crate::{
    diagnose::{Analyser, Verdict},
    frames::Paused,
    measure::{
        fingerprint::{Fingerprint, is_alike},
        history::BURST_GAP_MS,
    },
    memory::{Cell, Lesson, Likeness, Memory, StepName},
    ready::Hindsight,
    settings::Settings,
    timeline::Timeline,
};

/// Times are kept as a power of two of this, so that a memory changes only when a run is far slower.
const LEAST_MS: f64 = 250.0;

/// Whether a run may teach. One that does not say how it ended is taken to have passed.
pub fn teaches(timeline: &Timeline) -> bool {
    timeline.failure.is_none() && timeline.passed.unwrap_or(timeline.outcome.is_none())
}

/// A screen, from when it was first seen.
type Seen = (f64, Rc<Fingerprint>);

impl Analyser {
    /// It teaches nothing where the recording does not show the step over.
    pub fn lesson(
        &mut self,
        timeline: &Timeline,
        step: usize,
    ) -> Result<(StepName, Option<Lesson>), Paused> {
        let (name, hindsight) = (StepName::of(timeline, step), self.hindsight(timeline, step)?);
        let (span, footage) = (hindsight.span, &hindsight.footage);
        // A test that passed found the screen ready when its own wait ended. Hindsight can put that
        // too early, as a frame that comes after the next input is taken for that one's.
        let action = &timeline.actions[step];
        let waited_until =
            action.polls.last().filter(|_| action.options.settle.is_some()).map(|poll| poll.t);
        let over = hindsight.ready.latest.map(|_| span.start + hindsight.ready.response_ms());
        let last_effect = hindsight.effects.last().map_or(span.start, |effect| effect.to);
        let ready_at = match waited_until {
            Some(until) => Some(until.max(over.unwrap_or(last_effect))),
            None => over,
        };
        let (Some(ready_at), Some(baseline)) = (ready_at, footage.baseline) else {
            return Ok((name, None));
        };

        let own =
            footage.shots.iter().filter(|shot| (span.input..span.horizon).contains(&shot.frame.t));
        let mut images: Vec<_> = own.map(|shot| (shot.frame.t, shot.frame.image)).collect();
        // A stream of frames can rest just as a wait sees the ready screen.
        images.extend(
            action
                .polls
                .iter()
                .filter(|_| waited_until.is_some())
                .filter_map(|poll| Some((poll.t, poll.image?))),
        );
        images.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen: Vec<Seen> = Vec::new();
        for (t, image) in [(span.input, baseline)].into_iter().chain(images) {
            let Some(screen) = self.meter.fingerprint(image)? else { return Ok((name, None)) };
            seen.push((t, screen));
        }
        self.meter.finish_call();
        let is_one_size = seen.iter().all(|(_, screen)| screen.grid == seen[0].1.grid);
        let lesson = is_one_size.then(|| lesson_of(name.clone(), &seen, ready_at, &hindsight));
        Ok((name, lesson))
    }

    /// The lesson that the step's recorded wait went by, if that wait ended too soon.
    pub fn misleading_lesson(
        &mut self,
        timeline: &Timeline,
        step: usize,
    ) -> Result<Option<StepName>, Paused> {
        let Some(lesson) = &timeline.actions[step].options.lesson else { return Ok(None) };
        let wait = self.report(timeline, step, &Settings::default())?.recorded;
        Ok(wait.is_some_and(|wait| wait.verdict == Verdict::Early).then(|| lesson.name.clone()))
    }
}

fn lesson_of(name: StepName, seen: &[Seen], ready_at: f64, hindsight: &Hindsight) -> Lesson {
    let (until_ready, afterwards) =
        seen.split_at(seen.partition_point(|(t, _)| *t <= ready_at + 0.001).max(1));
    let (before, ready) = (&seen[0].1, &until_ready[until_ready.len() - 1].1);
    let left_out: Vec<_> = hindsight.ambient.iter().map(|it| it.region).collect();
    let (mut cells, mut changed_at) = (Vec::new(), Vec::new());
    for (at, &value) in ready.cells.iter().enumerate() {
        let differs = |(_, screen): &Seen| !is_alike(screen.cells[at], value);
        let place = ready.grid.place(at, hindsight.screen);
        let is_loose = afterwards.iter().any(differs)
            || left_out.iter().any(|it| it.intersection(place).is_some());
        let last_other = until_ready.iter().rposition(differs).filter(|_| !is_loose);
        let interim = last_other.map_or(value, |index| until_ready[index].1.cells[at]);
        changed_at.push(last_other.map(|index| until_ready[index + 1].0));
        cells.push(Cell {
            before: before.cells[at],
            interim,
            // So that a late frame of a known ready screen contradicts nothing.
            ready: if is_loose { seen[seen.len() - 1].1.cells[at] } else { value },
            is_loose,
            ..Cell::default()
        });
    }
    let latest = changed_at.iter().flatten().copied().fold(hindsight.span.start, f64::max);
    for (cell, changed_at) in cells.iter_mut().zip(changed_at) {
        cell.is_last = changed_at.is_some_and(|t| latest - t < BURST_GAP_MS / 2.0);
    }
    let slowest_ms = rounded_up(latest - hindsight.span.start);
    let mut lesson = Lesson { name, grid: ready.grid, cells, slowest_ms, lull_ms: 0.0 };
    lesson.lull_ms =
        longest_lull(&lesson, until_ready, hindsight.span.start).map_or(0.0, rounded_up);
    lesson
}

/// How long the screen looked ready, and then did not.
fn longest_lull(lesson: &Lesson, seen: &[Seen], start: f64) -> Option<f64> {
    let looks_ready = |(_, screen): &Seen| {
        matches!(lesson.compare(&seen[0].1, screen).likeness, Likeness::Ready | Likeness::Nearly)
    };
    let states: Vec<_> = seen.iter().map(|it| (it.0.max(start), looks_ready(it))).collect();
    let stretches: Vec<_> = states.chunk_by(|a, b| a.1 == b.1).map(|stretch| stretch[0]).collect();
    let lulls = stretches.windows(2).filter(|pair| pair[0].1).map(|pair| pair[1].0 - pair[0].0);
    lulls.reduce(f64::max)
}

fn rounded_up(ms: f64) -> f64 {
    LEAST_MS * (ms / LEAST_MS).max(1.0).log2().ceil().exp2()
}

/// What one run taught of each of its steps.
pub type Taught = Vec<(StepName, Option<Lesson>)>;

/// For each run, what the other runs of its test have taught. `None` stands for one that does not
/// teach.
pub fn memories_of_others(runs: &[(String, Option<Taught>)]) -> Vec<Option<Arc<Memory>>> {
    /// More add time, and hardly a cell.
    const MOST_TEACHERS: usize = 8;
    let of_others = |(own, (test, _)): (usize, &(String, Option<Taught>))| {
        let others = runs.iter().enumerate().filter(|(index, run)| *index != own && run.0 == *test);
        let mut memory = Memory::default();
        others
            .filter_map(|(_, run)| run.1.clone())
            .take(MOST_TEACHERS)
            .for_each(|run| memory.learn(run));
        (!memory.lessons.is_empty()).then(|| Arc::new(memory))
    };
    runs.iter().enumerate().map(of_others).collect()
}
