//! Reads `session.jsonl`.

use std::rc::Rc;

use serde_json::Value;
use stillframe_core::{json::drop_zero_fractions, text::ms};

use crate::{
    Error, Files, Record, Session,
    error::json_cause,
    files::{buffered, length, split},
    limits::{self, in_mib},
    lines::{Line, Lines},
    record::{TYPES, VERSION},
};

/// How the recorders start every line.
const RECORD_START: &[u8] = br#"{"type""#;

const MEND: &str = "Correct or remove that line.";
const SPLIT: &str = "Split the recording into shorter sessions.";

pub fn session(files: &Rc<dyn Files>, path: &str, name: &str) -> Result<Session, Error> {
    let file = files.describe(path);
    let unreadable = |error| Error::unreadable(&file, &error);
    let mut reader = files.open(path).map_err(unreadable)?;
    let length = length(&mut reader).map_err(unreadable)?;
    if length > limits::SESSION_BYTES {
        let cause = format!("it is larger than the limit of {}", in_mib(limits::SESSION_BYTES));
        return Err(Error::refused(&file, cause, SPLIT));
    }
    let mut source = buffered(reader, length);
    let mut records = read_records(&file, Lines::new(&mut source, limits::LINE_BYTES))?;
    let mut headers = records.iter_mut().filter_map(|record| match record {
        Record::Session(header) => Some(header),
        _ => None,
    });
    let Some(header) = headers.next_back() else {
        let advice = r#"Start it with a line such as {"type":"session","version":2,"name":"checkout","os":"linux","resolution":[1366,768]}."#;
        return Err(Error::refused(&file, "it has no `session` line", advice));
    };
    if header.name.is_empty() {
        header.name = name.into();
    }
    Ok(Session::from_records(files.clone(), split(path).0, records))
}

fn read_records(file: &str, mut lines: Lines) -> Result<Vec<Record>, Error> {
    let mut read = Records::default();
    // A last line that stops short is that of a writer that was killed, and loses nothing more.
    let mut stopped_short = None;
    while let Some(line) = lines.next().map_err(|error| Error::unreadable(file, &error))? {
        let (starts_record, parsed) = match line {
            Line::Text(text) => (text.starts_with(b"{"), parse_line(text)),
            Line::TooLong => {
                let cause =
                    format!("the line is longer than the limit of {}", in_mib(limits::LINE_BYTES));
                (true, vec![Err(Fault::Wrong(cause, MEND))])
            }
        };
        let refuse = |line, cause, advice| Error::at_line(file, line, cause, advice);
        for record in parsed {
            match stopped_short.take() {
                Some(line) if starts_record => read.note_loss(line),
                Some(line) => {
                    let advice = "Each record must be whole, and on one line.";
                    return Err(refuse(
                        line,
                        "the line stops in the middle of a record".into(),
                        advice,
                    ));
                }
                None => {}
            }
            match record.and_then(|record| read.add(record)) {
                Ok(()) => {}
                Err(Fault::StopsShort) => stopped_short = Some(lines.number),
                Err(Fault::Wrong(cause, advice)) => {
                    return Err(refuse(lines.number, cause, advice));
                }
            }
        }
    }
    Ok(read.all)
}

#[derive(Default)]
struct Records {
    all: Vec<Record>,
    header: Option<usize>,
    last_frame_t: f64,
}

impl Records {
    fn add(&mut self, record: Record) -> Result<(), Fault> {
        match &record {
            Record::Unknown => return Ok(()),
            _ if self.all.len() >= limits::RECORDS => {
                let cause = format!("it has more than the limit of {} lines", limits::RECORDS);
                return Err(Fault::Wrong(cause, SPLIT));
            }
            Record::Session(_) if self.header.is_some_and(|at| self.all[at] != record) => {
                let advice = "Keep each session in a folder of its own.";
                return Err(Fault::Wrong("a second session starts here".into(), advice));
            }
            Record::Session(_) => self.header = Some(self.all.len()),
            Record::Frame(frame) => self.last_frame_t = self.last_frame_t.max(frame.t),
            _ => {}
        }
        self.all.push(record);
        Ok(())
    }

    /// Any number of records may be lost with a torn one, so the screen is unknown from the last
    /// frame before it.
    fn note_loss(&mut self, line: usize) {
        let t = self.last_frame_t;
        let message = format!(
            "Line {line} is cut short, as a full disk leaves it. Frames and steps may be missing \
             from {} until the next frame.",
            ms(t)
        );
        if self.all.len() < limits::RECORDS {
            self.all.extend([Record::Gap { t }, Record::warning(t, message)]);
        }
    }
}

/// One record, or several where a write failed halfway and the next went on in the same line.
fn parse_line(line: &[u8]) -> Vec<Result<Record, Fault>> {
    let whole = parse(line);
    if whole.is_ok() {
        return vec![whole];
    }
    let starts = memchr::memmem::find_iter(line, RECORD_START).filter(|&at| at > 0);
    let edges: Vec<usize> = [0].into_iter().chain(starts).chain([line.len()]).collect();
    let pieces: Vec<_> = edges.windows(2).map(|pair| parse(&line[pair[0]..pair[1]])).collect();
    let is_torn = !pieces.iter().any(|piece| matches!(piece, Err(Fault::Wrong(..))));
    if is_torn { pieces } else { vec![whole] }
}

enum Fault {
    StopsShort,
    Wrong(String, &'static str),
}

fn parse(line: &[u8]) -> Result<Record, Fault> {
    let record = match serde_json::from_slice(line) {
        Ok(Record::Session(_) | Record::Unknown) | Err(_) => parse_with_care(line)?,
        Ok(record) => record,
    };
    record.checked().map_err(|cause| Fault::Wrong(cause, MEND))
}

/// For the header, whose shape depends on its version, and for lines that are in doubt.
fn parse_with_care(line: &[u8]) -> Result<Record, Fault> {
    let wrong = |error: serde_json::Error| match error.is_eof() {
        true => Fault::StopsShort,
        false if line.contains(&0) || str::from_utf8(line).is_err() => {
            Fault::Wrong("the text is not UTF-8".into(), "Save the file as UTF-8.")
        }
        false => Fault::Wrong(json_cause(&error), MEND),
    };
    let mut value: Value = serde_json::from_slice(line).map_err(wrong)?;
    let kind = value["type"].as_str().unwrap_or_default();
    if let Some(version) =
        value["version"].as_f64().filter(|&it| it > VERSION.into() && kind == "session")
    {
        let cause =
            format!("the session has version {version}, and this Stillframe reads up to {VERSION}");
        return Err(Fault::Wrong(cause, "Update Stillframe."));
    }
    // Passing over a misspelt type would lose its line unnoticed.
    let tidy = kind.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
    if tidy != kind && TYPES.contains(&&*tidy) {
        return Err(Fault::Wrong(format!("the type must be written \"{tidy}\""), MEND));
    }
    drop_zero_fractions(&mut value);
    serde_json::from_value(value).map_err(wrong)
}
