//! Loose screenshots, whose names may tell the steps of a TestDriver test.

use std::{io::Read, rc::Rc};

use stillframe_core::{
    geometry::Size,
    pixels::{self, Format},
    timeline::{Failure, Resize},
};

use super::finish;
use crate::{
    Error, Files, Record, Secrets, Session,
    files::{buffered, split},
    names::number_of,
    record::{Action, End, Frame, Header, Lookup},
};

/// Between screenshots whose times are not known.
const SPACING_MS: f64 = 1000.0;
/// Nearly every image says its size within this.
const HEAD_BYTES: u64 = 8192;

/// `paths` are in order.
pub fn import(
    files: &Rc<dyn Files>,
    paths: &[String],
    file: &str,
    name: &str,
) -> Result<Session, Error> {
    let steps: Vec<_> = paths.iter().map(|path| StepName::parse(split(path).1)).collect();
    let (times, about_times) = times(&**files, paths, steps.iter().any(Option::is_some));
    let mut records = vec![Record::warning(
        0.0,
        format!(
            "Screenshots show single moments, with no traffic and nothing in between. {about_times}"
        ),
    )];
    if paths.iter().all(|path| number_of(&format!("frames/{}", split(path).1)).is_some()) {
        let message = "These are the images of a session whose session.jsonl is missing, so their \
                       order and the steps are unknown.";
        records.push(Record::warning(0.0, message));
    }

    let mut secrets = Secrets::default();
    let typing = steps.iter().flatten().filter(|step| step.command == "type");
    typing.for_each(|step| secrets.typed(&step.words()));

    let mut screen: Option<Size> = None;
    let mut first_fault = None;
    let mut end = End { t: times.last().copied().unwrap_or(0.0), ..End::default() };
    for (index, (path, &t)) in paths.iter().zip(&times).enumerate() {
        let mut frame = Frame { t, image: path.clone(), look: true, ..Frame::default() };
        files.read_ahead(&mut paths[index..].iter().cloned(), HEAD_BYTES);
        match header(&**files, path) {
            Ok(pixels::Header { format, size }) => {
                frame.lossy = format == Format::Jpeg
                    || format == Format::WebP && is_lossy_webp(&**files, path);
                match screen.replace(size) {
                    None => records.push(Record::Session(Box::new(Header::new(name, "", size)))),
                    Some(old) if old != size => {
                        records.push(Record::Resize(Resize { t, resolution: size }));
                    }
                    Some(_) => {}
                }
            }
            Err(fault) => {
                // TestDriver's name for it may hold typed text, and would be saved as it is.
                if steps[index].is_some() {
                    frame.image = format!("screenshot {}", index + 1);
                } else {
                    records.push(Record::warning(t, format!("{}: {fault}.", split(path).1)));
                }
                first_fault.get_or_insert((path, fault));
            }
        }
        if let Some(step) = &steps[index] {
            let next = times.get(index + 1).copied().unwrap_or(t);
            records.extend(step.record(name, &frame, next, &secrets));
            if step.phase == "error" {
                end.error = Some(Failure {
                    t,
                    message: format!("{} failed.", step.command),
                    location: None,
                });
            }
        }
        records.push(Record::Frame(frame));
    }
    if let (None, Some((path, fault))) = (screen, first_fault) {
        return Err(Error::refused(
            &files.describe(path),
            fault,
            "Use whole PNG, JPEG or WebP files.",
        ));
    }
    if records.iter().any(|record| matches!(record, Record::Frame(frame) if frame.lossy)) {
        records
            .push(Record::warning(0.0, "The images are lossy, so faint changes cannot be seen."));
    }
    records.push(Record::End(end));
    finish(files.clone(), "", file, records)
}

fn head(files: &dyn Files, path: &str) -> Vec<u8> {
    let mut head = Vec::new();
    // What is wrong with the file shows when all of it is read.
    let _ = files
        .open(path)
        .and_then(|file| buffered(file, HEAD_BYTES).take(HEAD_BYTES).read_to_end(&mut head));
    head
}

fn header(files: &dyn Files, path: &str) -> Result<pixels::Header, String> {
    pixels::Header::read(&head(files, path)).or_else(|_| {
        let bytes = files.read(path).map_err(|error| error.to_string())?;
        pixels::Header::read(&bytes).map_err(|error| error.to_string())
    })
}

fn is_lossy_webp(files: &dyn Files, path: &str) -> bool {
    memchr::memmem::find(&head(files, path), b"VP8L").is_none()
}

/// The time of each image, and a sentence on where these come from.
fn times(files: &dyn Files, paths: &[String], has_steps: bool) -> (Vec<f64>, &'static str) {
    // Files that were copied are written closer together than any screenshots are taken.
    let spaced = |time: &dyn Fn(&String) -> Option<f64>, least: f64| {
        let times: Vec<f64> = paths.iter().map(time).collect::<Option<_>>()?;
        let plausible =
            times.windows(2).all(|pair| (least..600_000.0).contains(&(pair[1] - pair[0])));
        (plausible && times.len() > 1).then(|| times.iter().map(|t| t - times[0]).collect())
    };
    if let Some(times) = spaced(&|path| time_in_name(split(path).1), 1.0) {
        (times, "Their times come from their names.")
    } else if let Some(times) = spaced(&|path| files.modified(path).filter(|_| has_steps), 50.0) {
        (times, "Their times are when the files were written.")
    } else {
        let times = (0..paths.len()).map(|index| index as f64 * SPACING_MS).collect();
        (times, "Their times are unknown, so they are placed a second apart.")
    }
}

/// As in `screenshot-1769200989026.png`.
fn time_in_name(name: &str) -> Option<f64> {
    name.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 13)?.parse().ok()
}

/// `<sequence>-<command>-<before|after|error>-L<line>-<description>.png`
struct StepName<'a> {
    command: &'a str,
    phase: &'a str,
    line: Option<u32>,
    description: &'a str,
}

impl<'a> StepName<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let mut parts = name.rsplit_once('.')?.0.splitn(5, '-');
        parts.next()?.parse::<u32>().ok()?;
        let command = parts.next()?;
        let phase = parts.next().filter(|phase| matches!(*phase, "before" | "after" | "error"))?;
        let line = parts.next()?.strip_prefix('L')?.parse().ok();
        Some(Self { command, phase, line, description: parts.next().unwrap_or_default() })
    }

    fn words(&self) -> String {
        self.description.replace('-', " ")
    }

    /// The step that starts between this frame and the time of the next.
    fn record(
        &self,
        test_file: &str,
        frame: &Frame,
        next: f64,
        secrets: &Secrets,
    ) -> Option<Record> {
        let (command, image) = (self.command.to_owned(), Some(frame.image.clone()));
        let location = self.line.map(|line| format!("{test_file}:{line}"));
        let description = secrets.scrub(&self.words());
        match self.command {
            _ if self.phase != "before" => None,
            "wait" | "waitForText" | "waitForImage" | "extract" => None,
            "find" | "findAll" | "assert" => {
                let lookup = Lookup {
                    t: frame.t,
                    command,
                    description,
                    image,
                    location,
                    ..Lookup::default()
                };
                Some(Record::Lookup(Box::new(lookup)))
            }
            _ => {
                let is_typed = matches!(self.command, "type" | "pressKeys" | "exec");
                let label = Some(description).filter(|text| !is_typed && !text.is_empty());
                let t = frame.t.midpoint(next);
                let action =
                    Action { t, command, label, location, before: image, ..Action::default() };
                Some(Record::Action(Box::new(action)))
            }
        }
    }
}
