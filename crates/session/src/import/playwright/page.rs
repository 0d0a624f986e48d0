//! The records of one page.

use std::ptr;

use stillframe_core::{
    pixels,
    timeline::{Failure, Resize, Test},
};

use super::{
    call::Call,
    log::{Log, Shot},
    throttle,
};
use crate::{
    Record, Secrets,
    import::{tidy, traffic::Traffic},
    record::{Action, End, Frame, Header},
};

pub struct PageLog<'a> {
    id: &'a str,
    /// Those that hold its frames.
    logs: Vec<&'a Log>,
    /// Never empty.
    pub shots: Vec<&'a Shot>,
    pub calls: Vec<&'a Call>,
}

impl<'a> PageLog<'a> {
    pub fn new(id: &'a str) -> Self {
        Self { id, logs: Vec::new(), shots: Vec::new(), calls: Vec::new() }
    }

    pub fn add_shot(&mut self, shot: &'a Shot, log: &'a Log) {
        if !self.logs.last().is_some_and(|&last| ptr::eq(last, log)) {
            self.logs.push(log);
        }
        self.shots.push(shot);
    }

    pub fn address(&self, secrets: &Secrets) -> Option<String> {
        self.calls.iter().find_map(|call| call.address(secrets))
    }

    /// Each with the times of its input and of its wait.
    pub fn steps(&self) -> impl Iterator<Item = (&Call, (f64, f64))> {
        self.calls.iter().filter_map(|&call| Some((call, call.step_times()?)))
    }

    /// `image` is any of its frames.
    pub fn records(&self, all: &[Log], secrets: &Secrets, name: &str, image: &[u8]) -> Vec<Record> {
        let start =
            self.calls.first().map_or(f64::INFINITY, |call| call.start).min(self.shots[0].t);
        let closed = self.logs.iter().find_map(|log| log.pages_closed.get(self.id).copied());
        let end =
            closed.unwrap_or_else(|| self.logs.iter().fold(start, |end, log| end.max(log.end)));

        let mut records = vec![Record::Session(Box::new(self.header(all, name)))];
        let size = pixels::Header::read(image).map_or(String::new(), |it| format!("{} ", it.size));
        let quality = format!(
            "Playwright's frames are {size}JPEGs, so small or faint changes cannot be seen."
        );
        records.push(Record::warning(0.0, quality));
        self.add_frames(start, end, &mut records);
        for (call, (input, done)) in self.steps() {
            let ids = || call.step_id.iter().chain([&call.id]);
            let location = all.iter().find_map(|log| ids().find_map(|id| log.locations.get(id)));
            records.push(Record::Action(Box::new(Action {
                t: tidy(done - start),
                command: call.method.clone(),
                label: call.label(secrets),
                location: location.cloned(),
                input_at: Some(tidy(input - start)),
                ..Action::default()
            })));
        }
        let traffic = self.traffic().records(start, end, true);
        if traffic.is_empty() {
            let message =
                "The trace has no requests. Playwright records them only with `snapshots: true`.";
            records.push(Record::warning(0.0, message));
        }
        records.extend(traffic);

        let test_failed = all.iter().any(|log| log.test_failed);
        let error = self.failed_call(test_failed).map(|(call, kind)| {
            let target = call.label(secrets).map_or(String::new(), |label| format!(" {label}"));
            Failure {
                t: tidy(call.start - start),
                message: format!("{}{target} failed: {kind}", call.method),
            }
        });
        records.push(Record::End(End {
            t: tidy(end - start),
            passed: test_failed.then_some(false),
            error,
        }));
        records
    }

    fn header(&self, all: &[Log], name: &str) -> Header {
        let log = self.logs[0];
        // As in `cart.spec.ts:12 › checkout › pays`.
        let title =
            log.title.as_deref().or_else(|| all.iter().find_map(|log| log.title.as_deref()));
        let test = title.and_then(|title| title.split_once(" › ")).map(|(place, name)| Test {
            file: place.rsplit_once(':').map_or(place, |(file, _)| file).into(),
            name: name.into(),
        });
        let name = test.as_ref().map(|test| &*test.name).or(title).unwrap_or(name);
        let os = match &*log.platform {
            "win32" => "windows",
            "darwin" => "mac",
            other => other,
        };
        let version = log.playwright_version.as_ref().map_or(String::new(), |it| format!(" {it}"));
        let header = Header::new(name, os, self.shots[0].viewport);
        Header { producer: Some(format!("Playwright{version} trace")), test, ..header }
    }

    fn add_frames(&self, start: f64, end: f64, records: &mut Vec<Record>) {
        let mut times = sorted_from(start, self.shots.iter().map(|shot| shot.t));
        let stages = self.calls.iter().flat_map(|call| [Some(call.start), call.input_at, call.end]);
        // The end of the trace cuts a hold short, as a call does.
        let stages = sorted_from(start, stages.flatten().chain([end + 1.0]));
        let inputs = sorted_from(start, self.steps().map(|(_, (input, _))| input));
        records.extend(throttle::mark(&mut times, &stages, &inputs));

        let mut screen = self.shots[0].viewport;
        for (shot, t) in self.shots.iter().zip(times) {
            if shot.viewport != screen && shot.viewport.area() > 0 {
                screen = shot.viewport;
                records.push(Record::Resize(Resize { t, resolution: screen }));
            }
            let image = shot.image.clone();
            records.push(Record::Frame(Frame { t, image, lossy: true, ..Frame::default() }));
        }
    }

    fn traffic(&self) -> Traffic {
        let mut traffic = Traffic::default();
        let requests = self.logs.iter().flat_map(|log| &log.requests);
        let own = requests.filter(|it| it.page.as_ref().is_none_or(|page| page == self.id));
        // Nothing in a page asks for anything before the page itself does.
        if let Some(first) = own.clone().min_by(|a, b| a.start.total_cmp(&b.start)) {
            traffic.requests.set_top_frame(first.frame.clone());
        }
        own.enumerate().for_each(|(id, request)| request.add_to(&mut traffic, &id.to_string()));
        traffic
    }

    /// A test may catch an error and go on, so only the last one counts, and only if the test
    /// failed or did nothing more.
    fn failed_call(&self, test_failed: bool) -> Option<(&Call, &str)> {
        let (call, kind) =
            self.calls.iter().rev().find_map(|&call| Some((call, call.error.as_deref()?)))?;
        let went_on = self.steps().any(|(later, _)| later.start > call.start);
        (test_failed || !went_on).then_some((call, kind))
    }
}

fn sorted_from(start: f64, times: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut times: Vec<f64> = times.map(|t| tidy(t - start)).collect();
    times.sort_by(f64::total_cmp);
    times
}
