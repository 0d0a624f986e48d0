//! The way in to everything about one session's waits.

use std::rc::Rc;

use super::{
    cause::Inquiry,
    footage::Span,
    hindsight::Hindsight,
    machine::{Look, Next, Wait},
    meter::Meter,
    plan::Plan,
    replay::{Run, Stage},
    report::{StepReport, WaitReport},
    settings::{Rule, Settings, step_key},
    verdict::judge,
};
use crate::{
    frames::{ByteCache, Frames, Paused},
    timeline::Timeline,
};

/// Changes whenever a live timeline gains something that bears on a step.
#[derive(Clone, Copy, PartialEq)]
struct Evidence {
    span: Span,
    counts: [usize; 7],
}

impl Evidence {
    fn of(timeline: &Timeline, step: usize) -> Self {
        let span = Span::of(timeline, step);
        let counts = [
            timeline.frames.partition_point(|frame| frame.t <= span.to),
            timeline.network.partition_point(|sample| sample.t <= span.to),
            timeline.gaps.partition_point(|&gap| gap <= span.to),
            timeline.resizes.partition_point(|resize| resize.t <= span.to),
            timeline.actions.partition_point(|action| action.t <= span.to),
            timeline.lookups.partition_point(|lookup| lookup.t <= span.to),
            timeline.actions[step].polls.len(),
        ];
        Self { span, counts }
    }
}

/// Measures one session's frames, and keeps what it measured.
///
/// A call that gives [`Paused`] carries on from its caches when it is made again. `step` is an
/// index into the timeline's actions, and settings must have passed [`Settings::validate`].
pub struct Analyser {
    pub(super) meter: Meter,
    hindsights: ByteCache<usize, (Evidence, Rc<Hindsight>)>,
}

impl Analyser {
    /// The budget is for measurements and shrunk frames, on top of that of `frames`.
    pub fn new(frames: Frames, budget_bytes: usize) -> Self {
        let own = budget_bytes / 4;
        Self { meter: Meter::new(frames, budget_bytes - own), hindsights: ByteCache::new(own) }
    }

    pub fn frames(&mut self) -> &mut Frames {
        &mut self.meter.frames
    }

    /// Frees the pixels and keeps the measurements, for a session that is set aside.
    pub fn release(&mut self) {
        self.meter.release();
    }

    /// What really happened in a step, and what would happen under the settings.
    pub fn report(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
    ) -> Result<StepReport, Paused> {
        self.assess(timeline, step, settings, true)
    }

    /// The same without each poll's conditions, for a list of all steps.
    pub fn brief(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
    ) -> Result<StepReport, Paused> {
        self.assess(timeline, step, settings, false)
    }

    /// Starts a real wait for a step of a live timeline, whose frames so far are its background.
    /// Look whenever [`Wait::next`] says so, and give each look to [`Self::observe`].
    pub fn begin(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
    ) -> Result<Wait, Paused> {
        let plan = Plan::for_step(settings, timeline, step);
        self.on_stage(timeline, step, plan.rule() == Rule::Steady, |stage, meter| {
            stage.begin(meter, plan)
        })
    }

    pub fn observe(&mut self, wait: &mut Wait, look: Look) -> Result<Next, Paused> {
        wait.observe(&mut self.meter, look)
    }

    pub(super) fn hindsight(
        &mut self,
        timeline: &Timeline,
        step: usize,
    ) -> Result<Rc<Hindsight>, Paused> {
        let evidence = Evidence::of(timeline, step);
        if let Some((_, known)) = self.hindsights.get(&step).filter(|(of, _)| *of == evidence) {
            return Ok(known.clone());
        }
        let hindsight = Rc::new(Hindsight::of(&mut self.meter, timeline, step)?);
        self.hindsights.insert(step, (evidence, hindsight.clone()), hindsight.bytes());
        Ok(hindsight)
    }

    /// `steady` needs to know when the step before was over, as its background looks start then.
    pub(super) fn on_stage<T>(
        &mut self,
        timeline: &Timeline,
        step: usize,
        runs_steady: bool,
        work: impl FnOnce(&Stage, &mut Meter) -> Result<T, Paused>,
    ) -> Result<T, Paused> {
        let mut idle_from = timeline.frames.first().map_or(0.0, |frame| frame.t);
        if runs_steady && step > 0 {
            let before = self.hindsight(timeline, step - 1)?;
            idle_from = before.span.start + before.settled_by_ms();
        }
        let hindsight = self.hindsight(timeline, step)?;
        let stage = Stage { timeline, step, hindsight: &hindsight, idle_from };
        work(&stage, &mut self.meter).inspect(|_| self.meter.finish_call())
    }

    fn assess(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
        with_conditions: bool,
    ) -> Result<StepReport, Paused> {
        let action = &timeline.actions[step];
        let plan = Plan::for_step(settings, timeline, step);
        let runs_steady = plan.rule() == Rule::Steady || action.options["settle"].is_object();
        self.on_stage(timeline, step, runs_steady, |stage, meter| {
            let (actual, what_if) = (stage.actual(meter)?, stage.simulate(meter, plan)?);
            let mut explain = |run| explain(meter, run, stage.hindsight, settings, with_conditions);
            Ok(StepReport {
                step,
                key: step_key(timeline, step),
                t: action.t,
                command: action.command.clone(),
                label: action.label.clone(),
                location: action.location.clone(),
                is_playwright: (timeline.producer.as_ref())
                    .is_some_and(|producer| producer.to_ascii_lowercase().contains("playwright")),
                ready: stage.hindsight.ready.clone(),
                ambient: stage.hindsight.ambient.clone(),
                actual: actual.map(&mut explain).transpose()?,
                what_if: explain(what_if)?,
            })
        })
    }
}

fn explain(
    meter: &mut Meter,
    mut run: Run,
    hindsight: &Hindsight,
    settings: &Settings,
    with_conditions: bool,
) -> Result<WaitReport, Paused> {
    let judgement = judge(&run, hindsight, settings);
    let cause = Inquiry { run: &run, hindsight }.explain(meter, judgement.verdict)?;
    if let Some(plan) = run.plan.as_ref().filter(|_| with_conditions) {
        run.polls.iter_mut().for_each(|poll| poll.conditions = poll.describe(plan));
    }
    Ok(WaitReport {
        summary: judgement.summary(&run, hindsight),
        basis: run.basis,
        rule: run.plan.as_ref().map(Plan::rule),
        screen: run.plan.as_ref().is_some_and(Plan::screen),
        network: run.plan.as_ref().is_some_and(Plan::network),
        latency_ms: run.latency_ms,
        polls: run.polls,
        complete: run.complete,
        ended_ms: run.ended_ms,
        verdict: judgement.verdict,
        cause,
        early_ms: judgement.early_ms,
        wasted_ms: judgement.wasted_ms,
        disagreements: run.disagreements,
    })
}
