//! Builds the core's timeline from records that arrive in any order.

use std::collections::HashMap;

use stillframe_core::{
    options::ActionOptions,
    timeline::{Action, Frame, Lookup, NetworkSample, Outcome, Poll, SdkEvent, Timeline},
};

use crate::{Images, Record, record};

#[derive(Default)]
pub struct Index {
    pub timeline: Timeline,
    /// For each of the timeline's actions, the place of its record.
    pub action_records: Vec<usize>,
    /// The time and record of the action that has each id.
    action_ids: HashMap<String, (f64, usize)>,
    polls_without_action: HashMap<String, Vec<Poll>>,
    events_before_any_action: Vec<SdkEvent>,
    sources: HashMap<String, u16>,
    /// For each of the timeline's network samples.
    counters: Vec<Counters>,
}

/// A sample as it was recorded, and the state of each counter after it.
struct Counters {
    recorded: record::Network,
    rx: Counter,
    tx: Counter,
}

#[derive(Clone, Copy, Default)]
struct Counter {
    last: f64,
    /// The sum of its falls, so that a reset counts as no traffic.
    lost: f64,
}

impl Counter {
    fn total(&mut self, recorded: f64) -> f64 {
        self.lost += (self.last - recorded).max(0.0);
        self.last = recorded;
        recorded + self.lost
    }
}

/// After every entry with the same time. Appending, the usual case, moves nothing.
fn insert<T>(list: &mut Vec<T>, entry: T, time: fn(&T) -> f64) -> usize {
    let place = list.partition_point(|other| time(other) <= time(&entry));
    list.insert(place, entry);
    place
}

impl Index {
    /// `place` is the record's own, among the session's.
    pub fn add(&mut self, record: &Record, place: usize, images: &Images) {
        let image = |path: &Option<String>| path.as_deref().map(|path| images.intern(path));
        let timeline = &mut self.timeline;
        timeline.end = timeline.end.max(record.t().unwrap_or(0.0));
        match record {
            Record::Session(header) => {
                timeline.name.clone_from(&header.name);
                timeline.os.clone_from(&header.os);
                timeline.resolution = header.resolution;
                timeline.options.clone_from(&header.options);
                timeline.started_at.clone_from(&header.started_at);
                timeline.producer.clone_from(&header.producer);
                timeline.test.clone_from(&header.test);
                timeline.runner.clone_from(&header.runner);
                timeline.attempt = header.attempt;
                timeline.page = header.page;
            }
            &Record::Frame(record::Frame { t, ref image, ref source, lossy, look }) => {
                let source = source.as_deref().map_or(0, |name| self.source_number(name));
                let frame = Frame { t, image: images.intern(image), source, lossy, look };
                insert(&mut self.timeline.frames, frame, |frame| frame.t);
            }
            Record::Gap { t } => _ = insert(&mut timeline.gaps, *t, |t| *t),
            Record::Resize(resize) => _ = insert(&mut timeline.resizes, *resize, |resize| resize.t),
            Record::Network(sample) => self.add_sample(*sample),
            Record::Request(request) => {
                insert(&mut timeline.requests, (**request).clone(), |request| request.t);
            }
            Record::Action(action) => self.add_action(action, place, images),
            Record::Call(call) => _ = insert(&mut timeline.calls, (**call).clone(), |call| call.t),
            Record::Poll(poll) => {
                let record::Poll { t, rx, tx, .. } = **poll;
                let seen = Poll { t, image: image(&poll.image), rx, tx, error: poll.error.clone() };
                insert(self.polls_of(&poll.action), seen, |poll| poll.t);
                if let Some(at) = self.place_of(&poll.action).filter(|_| poll.options.is_object()) {
                    self.timeline.actions[at].options = ActionOptions::parse(&poll.options);
                }
            }
            Record::Sdk(sdk) if sdk.event.starts_with("redraw:") => {
                let event = SdkEvent { t: sdk.t, event: sdk.event.clone(), data: sdk.data.clone() };
                let started = timeline.actions.partition_point(|action| action.t <= sdk.t);
                insert(self.events_before(started), event, |event| event.t);
            }
            Record::Lookup(lookup) => {
                let record::Lookup { t, command, description, location, cache_key, .. } =
                    (**lookup).clone();
                let lookup = Lookup {
                    t,
                    command,
                    description,
                    location,
                    cache_key,
                    image: image(&lookup.image),
                    options: lookup.options.clone(),
                    sent: lookup.sent.clone(),
                    boxes: lookup.boxes.clone(),
                    passed: lookup.passed,
                    reported: lookup.reported.clone(),
                    cached_image: image(&lookup.cached_image),
                };
                insert(&mut timeline.lookups, lookup, |lookup| lookup.t);
            }
            Record::Warning(warning) => {
                insert(&mut timeline.warnings, warning.clone(), |warning| warning.t);
            }
            Record::End(end) => {
                timeline.passed = end.passed.or(end.outcome.and_then(Outcome::passed));
                timeline.outcome = end.outcome;
                timeline.failure.clone_from(&end.error);
            }
            Record::Sdk(_) | Record::Unknown => {}
        }
    }

    fn source_number(&mut self, name: &str) -> u16 {
        if let Some(&number) = self.sources.get(name) {
            return number;
        }
        let number = u16::try_from(self.sources.len() + 1).unwrap_or(u16::MAX);
        self.sources.insert(name.into(), number);
        number
    }

    fn add_sample(&mut self, recorded: record::Network) {
        let sample = Counters { recorded, rx: Counter::default(), tx: Counter::default() };
        let place = insert(&mut self.counters, sample, |sample| sample.recorded.t);
        let earlier = self.counters[..place].last();
        let (mut rx, mut tx) = earlier.map(|sample| (sample.rx, sample.tx)).unwrap_or_default();
        self.timeline.network.truncate(place);
        for sample in &mut self.counters[place..] {
            let record::Network { t, pending, newest, .. } = sample.recorded;
            let sent = sample.recorded.tx.map(|recorded| tx.total(recorded));
            let totals =
                NetworkSample { t, rx: rx.total(sample.recorded.rx), tx: sent, pending, newest };
            self.timeline.network.push(totals);
            (sample.rx, sample.tx) = (rx, tx);
        }
    }

    fn add_action(&mut self, recorded: &record::Action, record: usize, images: &Images) {
        let record::Action { t, called_at, input_at, point, target, .. } = *recorded;
        let record::Action { command, id, label, location, callers, options, before, .. } =
            recorded.clone();
        let place = self.timeline.actions.partition_point(|action| action.t <= t);
        let earlier = self.events_before(place);
        let events = earlier.split_off(earlier.partition_point(|event| event.t < t));
        let polls = id.as_ref().and_then(|id| self.polls_without_action.remove(id));
        let polls = polls.unwrap_or_default();
        let before = before.map(|path| images.intern(&path));
        let options = ActionOptions::parse(&options);
        let action = Action {
            t,
            command,
            label,
            location,
            callers,
            options,
            called_at,
            input_at,
            point,
            target,
            before,
            polls,
            events,
        };
        self.timeline.actions.insert(place, action);
        self.action_records.insert(place, record);
        self.action_ids.extend(id.map(|id| (id, (t, record))));
    }

    /// The events that precede the action at `place`.
    fn events_before(&mut self, place: usize) -> &mut Vec<SdkEvent> {
        match self.timeline.actions[..place].last_mut() {
            Some(action) => &mut action.events,
            None => &mut self.events_before_any_action,
        }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        let (actions, &(t, record)) = (&self.timeline.actions, self.action_ids.get(id)?);
        let from = actions.partition_point(|action| action.t < t);
        let until = actions.partition_point(|action| action.t <= t);
        Some(from + self.action_records[from..until].binary_search(&record).ok()?)
    }

    fn polls_of(&mut self, id: &str) -> &mut Vec<Poll> {
        match self.place_of(id) {
            Some(place) => &mut self.timeline.actions[place].polls,
            None => self.polls_without_action.entry(id.into()).or_default(),
        }
    }
}
