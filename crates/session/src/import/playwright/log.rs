//! Reads the `.trace`, `.network` and `.stacks` files of a trace. Times are on Playwright's clock.

use std::collections::HashMap;

use serde_json::Value;
use stillframe_core::geometry::Size;

use super::{request::Request, run::RunEnd};
use crate::{
    Error, Files, Secrets,
    error::json_cause,
    files::{buffered, length},
    import::{check_count, shortened},
    limits,
    lines::{Line, Lines},
    playwright::Part,
};

const OLDEST: u64 = 4;
const NEWEST: u64 = 10;

pub struct Shot {
    pub t: f64,
    pub page: String,
    pub image: String,
    pub viewport: Size,
}

/// One browser context, or the test runner.
#[derive(Default)]
pub struct Log {
    pub title: Option<String>,
    pub platform: String,
    pub playwright_version: Option<String>,
    pub shots: Vec<Shot>,
    pub parts: Vec<Part>,
    part_places: HashMap<String, usize>,
    pub requests: Vec<Request>,
    pub pages_closed: HashMap<String, f64>,
    /// Only the runner's log has one.
    pub run: RunEnd,
    /// The wall clock when its own read 0.
    pub epoch: Option<f64>,
    /// The latest time so far.
    pub end: f64,
}

impl Log {
    /// `secrets` is told what its calls type.
    pub fn read(files: &dyn Files, path: &str, secrets: &mut Secrets) -> Result<Self, Error> {
        let mut log = Self::default();
        let file = files.describe(path);
        each_line(files, path, &mut |text| {
            if text.starts_with(br#"{"type":"frame-snapshot""#) {
                log.note_snapshot(text);
            } else {
                let event: Value = serde_json::from_slice(text)?;
                check_version(&file, &event)?;
                log.add(&event, secrets);
            }
            Ok(check_count(&file, log.shots.len() + log.parts.len())?)
        })?;
        if log.shots.is_empty() {
            return Ok(log);
        }
        let stem = path.strip_suffix(".trace").unwrap_or(path);
        let network = format!("{stem}.network");
        if files.contains(&network) {
            each_line(files, &network, &mut |text| {
                log.requests
                    .extend(Request::new(&serde_json::from_slice::<Value>(text)?["snapshot"]));
                Ok(check_count(&file, log.requests.len())?)
            })?;
        }
        // Steps lose only their place in the code without it.
        let stacks = files.read(&format!("{stem}.stacks")).unwrap_or_default();
        if stacks.len() as u64 <= limits::EVENT_BYTES {
            log.add_stacks(&serde_json::from_slice(&stacks).unwrap_or_default());
        }
        Ok(log)
    }

    fn add(&mut self, event: &Value, secrets: &mut Secrets) {
        let text = |key: &str| event[key].as_str();
        let times = ["timestamp", "startTime", "endTime", "time"].map(|key| event[key].as_f64());
        self.end = times.into_iter().flatten().fold(self.end, f64::max);
        let (id, now) = (text("callId").unwrap_or_default(), self.end);
        self.run.add(event);
        match text("type").unwrap_or_default() {
            "context-options" => {
                let clocks = event["wallTime"].as_f64().zip(event["monotonicTime"].as_f64());
                self.epoch = clocks.map(|(wall, own)| wall - own);
                self.title = text("title").map(shortened);
                self.platform = text("platform").map(shortened).unwrap_or_default();
                self.playwright_version = text("playwrightVersion").map(shortened);
            }
            "screencast-frame" => self.shots.extend(shot(event)),
            "before" | "action" => {
                secrets.playwright_call(text("method").unwrap_or_default(), &event["params"]);
                self.part_places.insert(id.into(), self.parts.len());
                self.parts.push(Part::new(event, places_of(&event["stack"])));
            }
            "event" if event["method"] == "pageClosed" => {
                let page = event["params"]["pageId"].as_str().unwrap_or_default();
                self.pages_closed.insert(page.into(), now);
            }
            "input" | "log" | "after" => {
                if let Some(&place) = self.part_places.get(id) {
                    self.parts[place].add(event, now);
                }
            }
            _ => {}
        }
    }

    /// From format 10, only a call's snapshots name its page. They are most of a trace, so just
    /// their first fields are looked at.
    fn note_snapshot(&mut self, text: &[u8]) {
        let head = String::from_utf8_lossy(&text[..text.len().min(400)]);
        let field = |key: &str| head.split_once(key)?.1.split('"').next();
        if let Some(&place) = field(r#""callId":""#).and_then(|id| self.part_places.get(id)) {
            let page = &mut self.parts[place].page;
            *page = page.take().or_else(|| field(r#""pageId":""#).map(Into::into));
        }
    }

    fn add_stacks(&mut self, stacks: &Value) {
        for stack in stacks["stacks"].as_array().into_iter().flatten() {
            let id = stack[0].as_str().map_or_else(|| format!("call@{}", stack[0]), Into::into);
            let Some(&place) = self.part_places.get(&id) else { continue };
            let file = |frame: &Value| &stacks["files"][frame[0].as_u64().unwrap_or(0) as usize];
            self.parts[place].places = places_in_code(&stack[1], |frame| (file(frame), &frame[1]));
        }
    }
}

pub fn places_of(stack: &Value) -> Vec<String> {
    places_in_code(stack, |frame| (&frame["file"], &frame["line"]))
}

/// The user's own lines, without their files' folders, which differ from machine to machine.
fn places_in_code<'a>(
    frames: &'a Value,
    file_and_line: impl Fn(&'a Value) -> (&'a Value, &'a Value),
) -> Vec<String> {
    let place = |(file, line): (&Value, &Value)| {
        let file = file.as_str().filter(|file| !file.contains("node_modules"))?;
        Some(format!("{}:{}", shortened(file.rsplit(['/', '\\']).next()?), line.as_u64()?))
    };
    let frames = frames.as_array().into_iter().flatten();
    let mut places: Vec<_> = frames.map(file_and_line).filter_map(place).collect();
    places.dedup();
    places
}

fn check_version(file: &str, event: &Value) -> Result<(), Error> {
    let Some(version) = event["version"].as_u64().filter(|_| event["type"] == "context-options")
    else {
        return Ok(());
    };
    let (age, advice) = match version {
        OLDEST..=NEWEST => return Ok(()),
        ..OLDEST => ("old", "Record it with Playwright 1.32 or later."),
        _ => ("new", "Update Stillframe."),
    };
    let cause = format!(
        "Playwright's trace format {version} is too {age}; this Stillframe reads versions {OLDEST} to {NEWEST}"
    );
    Err(Error::refused(file, cause, advice))
}

fn shot(event: &Value) -> Option<Shot> {
    let side = |key: &str| event[key].as_f64().map(|pixels| pixels.round() as u32);
    let in_resources = || Some(format!("resources/{}", event["sha1"].as_str()?));
    Some(Shot {
        t: event["timestamp"].as_f64()?,
        page: event["pageId"].as_str()?.into(),
        image: event["file"].as_str().map(Into::into).or_else(in_resources)?,
        viewport: Size::new(side("width")?, side("height")?),
    })
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Refused(#[from] Error),
}

/// Passes over a line that stops short, as a killed test leaves it.
fn each_line(
    files: &dyn Files,
    path: &str,
    visit: &mut dyn FnMut(&[u8]) -> Result<(), Fault>,
) -> Result<(), Error> {
    let file = files.describe(path);
    let unreadable = |error| Error::unreadable(&file, &error);
    let mut reader = files.open(path).map_err(unreadable)?;
    let length = length(&mut reader).map_err(unreadable)?;
    limits::check_unpacked(length, length).map_err(unreadable)?;
    let mut source = buffered(reader, length);
    let mut lines = Lines::new(&mut source, limits::EVENT_BYTES);
    while let Some(line) = lines.next().map_err(unreadable)? {
        let cause = match line {
            Line::TooLong => {
                format!(
                    "the line is longer than the limit of {}",
                    limits::in_mib(limits::EVENT_BYTES)
                )
            }
            Line::Text(text) => match visit(text) {
                Err(Fault::Json(error)) if !error.is_eof() => json_cause(&error),
                Err(Fault::Refused(error)) => return Err(error),
                _ => continue,
            },
        };
        return Err(Error::at_line(&file, lines.number, cause, "Record the trace again."));
    }
    Ok(())
}
