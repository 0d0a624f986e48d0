//! Which of the settings' `steps` applies to which step.

use std::borrow::Borrow;

use crate::{
    settings::{Rule, Settings, StepSettings},
    step::{StepId, file_and_line},
    timeline::Timeline,
};

/// The ways in which a name can fit a step, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    TitleAndLocation,
    Location,
    Title,
    Number,
    /// The title and the file fit, and the line is this far off.
    MovedBy(u32),
}

impl StepSettings {
    /// An override of nothing yet, with the fullest name that the step has.
    pub fn naming(id: &StepId, step: usize) -> Self {
        let step = match &id.location {
            Some(location) => format!("{} at {location}", id.title()),
            None if id.is_anonymous() => numbered(id, step),
            None => id.title(),
        };
        Self { step, ..Self::default() }
    }

    /// The `file:line` in its name, or else its whole name.
    pub fn location(&self) -> &str {
        self.step.rsplit_once(" at ").map_or(&self.step, |(_, location)| location)
    }

    fn fit(&self, id: &StepId, step: usize) -> Option<Fit> {
        let (name, title) = (self.step.as_str(), id.title());
        let named_place = name.strip_prefix(&title).and_then(|rest| rest.strip_prefix(" at "));
        match (id.location.as_deref(), named_place) {
            _ if self.test.as_ref().is_some_and(|test| *test != id.test) => None,
            (Some(location), Some(named)) if location == named => Some(Fit::TitleAndLocation),
            (Some(location), _) if location == name => Some(Fit::Location),
            _ if name == title => Some(Fit::Title),
            _ if name == numbered(id, step) => Some(Fit::Number),
            (Some(location), Some(named)) => {
                let ((file, line), (named_file, named_line)) =
                    (file_and_line(location), file_and_line(named));
                (file == named_file).then_some(Fit::MovedBy(line?.abs_diff(named_line?)))
            }
            _ => None,
        }
    }
}

fn numbered(id: &StepId, step: usize) -> String {
    format!("{} #{}", id.command, step + 1)
}

fn changed<T: PartialEq>(own: T, usual: T) -> Option<T> {
    Some(own).filter(|own| *own != usual)
}

impl Settings {
    /// What a recording's waits ran with: those of its first `settle`, and an override for each
    /// step that waited otherwise.
    pub fn as_recorded(timeline: &Timeline) -> Self {
        let settled = |step: usize| {
            let settle = timeline.actions[step].options.settle.as_deref()?;
            Some(settle.overridden(settle.override_for(timeline, step)))
        };
        let Some(usual) = (0..timeline.actions.len()).find_map(settled) else {
            return Self::default();
        };
        let mut steps: Vec<StepSettings> = Vec::new();
        for (step, action) in timeline.actions.iter().enumerate() {
            let by_sdk =
                || Self { rule: Rule::TestDriver, steady: usual.steady, ..Self::default() };
            let Some(own) = settled(step).or_else(|| timeline.has_wait(action).then(by_sdk)) else {
                continue;
            };
            let name = StepSettings::naming(&StepId::of(timeline, step), step);
            let differing = StepSettings {
                rule: changed(own.rule, usual.rule),
                screen: changed(own.screen, usual.screen).flatten(),
                network: changed(own.network, usual.network).flatten(),
                quiet_ms: changed(own.steady.quiet_ms, usual.steady.quiet_ms),
                give_up_ms: changed(own.steady.give_up_ms, usual.steady.give_up_ms),
                timeout_ms: changed(own.steady.timeout_ms, usual.steady.timeout_ms),
                ..name.clone()
            };
            if differing != name && steps.iter().all(|known| known.step != name.step) {
                steps.push(differing);
            }
        }
        Self { steps, ..usual }
    }

    /// For every step, whatever rule its override gave it.
    pub fn set_rule(&mut self, rule: Rule) {
        self.rule = rule;
        self.steps.retain_mut(|own| {
            own.rule = None;
            let (step, test) = (own.step.clone(), own.test.clone());
            *own != StepSettings { step, test, ..StepSettings::default() }
        });
    }

    /// The override whose name fits a step of a recording best.
    pub fn override_for(&self, timeline: &Timeline, step: usize) -> Option<&StepSettings> {
        let run = (0..timeline.actions.len()).map(|other| (other, StepId::of(timeline, other)));
        self.override_among(run, &StepId::of(timeline, step), step)
    }

    /// The same, from the steps of its run. A name whose line has moved fits only the nearest.
    pub(crate) fn override_among(
        &self,
        run: impl Iterator<Item = (usize, impl Borrow<StepId>)> + Clone,
        id: &StepId,
        step: usize,
    ) -> Option<&StepSettings> {
        let is_nearest = |&(fit, own): &(Fit, &StepSettings)| {
            let mut others = run.clone().filter_map(|(other, id)| own.fit(id.borrow(), other));
            !matches!(fit, Fit::MovedBy(_)) || others.all(|other| other >= fit)
        };
        let fitting =
            self.steps.iter().filter_map(|it| Some((it.fit(id, step)?, it))).filter(is_nearest);
        fitting.min_by_key(|&(fit, it)| (fit, it.test.is_none())).map(|(_, it)| it)
    }

    /// The override for a live `settle`, which knows only where it was called.
    pub fn override_at(&self, location: &str) -> Option<&StepSettings> {
        self.steps.iter().find(|it| it.step == location || it.location() == location)
    }

    /// The overrides that fit no step of a recording.
    pub fn unmatched_overrides(&self, timeline: &Timeline) -> Vec<&StepSettings> {
        let ids = if self.steps.is_empty() { Vec::new() } else { StepId::all(timeline) };
        let fits_none = |it: &&StepSettings| {
            ids.iter().enumerate().all(|(step, id)| it.fit(id, step).is_none())
        };
        self.steps.iter().filter(fits_none).collect()
    }
}
