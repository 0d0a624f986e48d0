//! Chrome's performance traces, plain or gzipped.

mod events;
mod input;
mod requests;

use std::rc::Rc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use stillframe_core::{geometry::Size, pixels, timeline::Resize};

use self::{
    events::{Event, Fault},
    input::Inputs,
    requests::Requests,
};
use super::{check_count, finish, tidy};
use crate::{
    Error, Files, Memory, Record, Secrets, Session,
    error::KINDS,
    files::unpacked,
    limits,
    record::{Frame, Header},
};

/// Chrome takes no more screenshots than this, and goes on tracing.
const MOST_FRAMES: usize = 450;
/// An event this long after the rest has a wrong time, and does not end the trace.
const STRAY_MS: f64 = 3_600_000.0;

pub fn import(files: &dyn Files, path: &str, name: &str) -> Result<Session, Error> {
    let file = files.describe(path);
    let mut trace = Trace::default();
    let mut source = unpacked(files, path).map_err(|error| Error::unreadable(&file, &error))?;
    let cut_off = match events::each(&mut source, &mut |event, text| trace.add(event, text)) {
        Ok(()) if trace.end.is_some() => false,
        Err(Fault::CutOff) if trace.end.is_some() => true,
        Ok(()) | Err(Fault::CutOff | Fault::NoEvents) => {
            return Err(Error::refused(&file, "it is JSON, but holds no trace events", KINDS));
        }
        Err(Fault::Unreadable(error)) => return Err(Error::unreadable(&file, &error)),
        Err(Fault::Wrong(line, cause)) => {
            let advice = if trace.end.is_some() { "Save the trace again." } else { KINDS };
            return Err(Error::at_line(&file, line, cause, advice));
        }
        Err(Fault::Stopped) => {
            check_count(&file, trace.kept)?;
            let limit = limits::in_mib(limits::HELD_BYTES);
            let cause = format!("its screenshots are larger than the limit of {limit}");
            return Err(Error::refused(&file, cause, "Record a shorter stretch."));
        }
    };
    let Some((images, records)) = trace.into_records(name, cut_off) else {
        let (cause, advice) = if cut_off {
            ("the trace is cut off before its first screenshot", "Save the trace again.")
        } else {
            (
                "the trace has no screenshots",
                "Record it with Screenshots ticked in the Performance panel, or with the category \
                 `disabled-by-default-devtools.screenshot` (Puppeteer: `screenshots: true`).",
            )
        };
        return Err(Error::refused(&file, cause, advice));
    };
    finish(Rc::new(images), "", &file, records)
}

/// Times are milliseconds on Chrome's clock.
#[derive(Default)]
struct Trace {
    images: Memory,
    image_bytes: u64,
    /// A broken screenshot has no size.
    shots: Vec<(f64, String, Option<Size>)>,
    inputs: Inputs,
    requests: Requests,
    kept: usize,
    /// The first and last of the events that are kept.
    span: Option<(f64, f64)>,
    /// Of all events.
    end: Option<f64>,
}

impl Trace {
    /// Says whether the trace is still within the limits.
    fn add(&mut self, event: &Event, text: &[u8]) -> bool {
        let Some(t) = event.ts.filter(|_| event.ph != "M").map(|micros| micros / 1000.0) else {
            return true;
        };
        let until = t + event.dur.unwrap_or(0.0).max(0.0) / 1000.0;
        self.end = Some(self.end.map_or(until, |end| end.max(until)));
        let args = || serde_json::from_slice::<Value>(text).unwrap_or_default();
        let name = &*event.name;
        let is_kept = if name == "Screenshot" {
            args()["args"]["snapshot"].as_str().map(|base64| self.add_shot(t, base64)).is_some()
        } else if Requests::is_about(name) {
            self.requests.add(t, name, &args()["args"]["data"]);
            true
        } else {
            Inputs::is_about(name) && self.inputs.add(t, name, &event.ph, &args()["args"]["data"])
        };
        if is_kept {
            self.kept += 1;
            self.span = Some(self.span.map_or((t, t), |(first, last)| (first.min(t), last.max(t))));
        }
        self.kept <= limits::RECORDS && self.image_bytes <= limits::HELD_BYTES
    }

    fn add_shot(&mut self, t: f64, base64: &str) {
        let bytes = BASE64_STANDARD.decode(base64).unwrap_or_default();
        let size = pixels::Header::read(&bytes).ok().map(|header| header.size);
        self.image_bytes += bytes.len() as u64;
        let path = if size.is_some() {
            self.images.add_image(&bytes)
        } else {
            "a broken screenshot".into()
        };
        self.shots.push((t, path, size));
    }

    /// `None` without a screenshot.
    fn into_records(mut self, name: &str, cut_off: bool) -> Option<(Memory, Vec<Record>)> {
        self.shots.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (start, last_kept) = self.span?;
        let end = self.end.filter(|end| end - last_kept < STRAY_MS).unwrap_or(last_kept);
        let mut screen = self.shots.iter().find_map(|shot| shot.2)?;
        let last_shot = tidy(self.shots.last()?.0 - start);
        let header =
            Header { producer: Some("Chrome trace".into()), ..Header::new(name, "", screen) };
        let mut records = vec![
            Record::Session(Box::new(header)),
            Record::warning(
                0.0,
                format!(
                    "Chrome's screenshots are {screen} JPEGs, so small or faint changes cannot be seen."
                ),
            ),
            Record::end(tidy(end - start)),
        ];
        let stop = if cut_off {
            // Events are in no order, so any of them may be among the lost.
            Some("The trace is cut off, so frames, input and traffic may be missing.".into())
        } else if self.shots.len() >= MOST_FRAMES {
            Some(format!(
                "Chrome stops taking screenshots after {MOST_FRAMES}. Nothing is known of the \
                 screen from here on."
            ))
        } else {
            None
        };
        if let Some(message) = stop {
            records.extend([Record::Gap { t: last_shot }, Record::warning(last_shot, message)]);
        }
        for (time, image, size) in self.shots {
            let t = tidy(time - start);
            if let Some(resolution) = size.filter(|&size| size != screen) {
                screen = resolution;
                records.push(Record::Resize(Resize { t, resolution }));
            }
            records.push(Record::Frame(Frame { t, image, lossy: true, ..Frame::default() }));
        }
        records.extend(self.inputs.records(start));
        let traffic = self.requests.traffic().records(start, end, false, &Secrets::default());
        if !traffic.is_empty() {
            records
                .push(Record::warning(0.0, "Chrome does not record bytes sent, so TX is unknown."));
        }
        records.extend(traffic);
        Some((self.images, records))
    }
}
