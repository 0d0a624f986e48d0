//! The records of one page.

use std::ptr;

use stillframe_core::{
    geometry::Size,
    timeline::{Failure, Outcome, Resize, Test},
};

use super::{
    log::{Log, Shot},
    run, screenshots, throttle,
    trace::Trace,
};
use crate::{
    Record,
    import::{tidy, traffic::Traffic},
    playwright::Call,
    record::{End, Frame, Header},
};

pub struct PageLog<'a> {
    trace: &'a Trace<'a>,
    id: &'a str,
    /// Those that hold its frames.
    logs: Vec<&'a Log>,
    /// Never empty.
    pub shots: Vec<&'a Shot>,
    /// Those that went to this page.
    pub calls: Vec<&'a Call>,
    /// The times of frames that were left out.
    gaps: Vec<f64>,
}

impl<'a> PageLog<'a> {
    pub fn new(trace: &'a Trace, id: &'a str) -> Self {
        Self { trace, id, logs: Vec::new(), shots: Vec::new(), calls: Vec::new(), gaps: Vec::new() }
    }

    pub fn add_shot(&mut self, shot: &'a Shot, log: &'a Log) {
        if !self.logs.last().is_some_and(|&last| ptr::eq(last, log)) {
            self.logs.push(log);
        }
        self.shots.push(shot);
    }

    pub fn leave_out_screenshots(&mut self, image_size: &dyn Fn(&Shot) -> Option<Size>) {
        self.gaps = screenshots::take_staged(&mut self.shots, &self.calls, image_size);
    }

    pub fn address(&self) -> Option<String> {
        let mut navigations = self.calls.iter().filter(|call| call.part.is_input());
        navigations.find_map(|call| call.address(self.trace.secrets))
    }

    /// The times of each input.
    pub fn steps(&self) -> impl Iterator<Item = f64> {
        self.calls.iter().filter_map(|call| Some(call.input_times()?.0))
    }

    /// `number` is its place among several pages, and `image` the size of its frames.
    pub fn records(&self, number: Option<u32>, image: Option<Size>) -> Vec<Record> {
        let Trace { calls, secrets, .. } = *self.trace;
        let start =
            self.calls.first().map_or(f64::INFINITY, |call| call.part.start).min(self.shots[0].t);
        let closed = self.logs.iter().find_map(|log| log.pages_closed.get(self.id).copied());
        let end =
            closed.unwrap_or_else(|| self.logs.iter().fold(start, |end, log| end.max(log.end)));

        let mut records = vec![Record::Session(Box::new(Header { page: number, ..self.header() }))];
        let size = image.map_or(String::new(), |size| format!("{size} "));
        let quality = format!(
            "Playwright's frames are {size}JPEGs, so small or faint changes cannot be seen."
        );
        records.push(Record::warning(0.0, quality));
        self.add_frames(start, end, &mut records);
        // The runner's last calls, which judge what was read, can come after the browser's log ends.
        let time = |t: f64| tidy(t.clamp(start, end.max(start)) - start);
        let is_in_its_time = |call: &&Call| {
            call.end().is_none_or(|over| over >= start)
                && closed.is_none_or(|at| call.part.start <= at)
        };
        let in_its_time = calls.iter().filter(is_in_its_time);
        records.extend(in_its_time.filter_map(|call| call.record(self.id, secrets, &time)));
        let traffic = self.traffic().records(start, end, true, secrets);
        if traffic.is_empty() {
            let message =
                "The trace has no requests. Playwright records them only with `snapshots: true`.";
            records.push(Record::warning(0.0, message));
        }
        records.extend(traffic);

        let outcome = self.trace.outcome();
        let error = self.trace.failure(outcome).map(|it| Failure { t: time(it.t), ..it });
        let passed = outcome.and_then(Outcome::passed);
        records.push(Record::End(End { t: time(end), passed, outcome, error }));
        records
    }

    fn header(&self) -> Header {
        let Trace { logs: all, file, name, .. } = *self.trace;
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
        Header {
            producer: Some(format!("Playwright{version} trace")),
            runner: self.trace.runners_log().map(|_| "playwright".into()),
            attempt: test.as_ref().and_then(|test| run::attempt(file, &test.file)),
            test,
            ..header
        }
    }

    fn add_frames(&self, start: f64, end: f64, records: &mut Vec<Record>) {
        let mut times = sorted_from(start, self.shots.iter().map(|shot| shot.t));
        let parts = self.calls.iter().map(|call| &call.part);
        let stages = parts.flat_map(|part| [Some(part.start), part.input_at, part.end]);
        // The end of the trace cuts a hold short, as a call does.
        let stages = sorted_from(start, stages.flatten().chain([end + 1.0]));
        let inputs = sorted_from(start, self.steps());
        records.extend(throttle::mark(&mut times, &stages, &inputs));
        records.extend(self.gaps.iter().map(|t| Record::Gap { t: tidy(t - start) }));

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
}

fn sorted_from(start: f64, times: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut times: Vec<f64> = times.map(|t| tidy(t - start)).collect();
    times.sort_by(f64::total_cmp);
    times
}
