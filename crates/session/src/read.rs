//! Reads `session.jsonl`.

use std::rc::Rc;

use serde_json::Value;

use crate::{
    Error, Files, Record, Session,
    error::json_cause,
    files::{buffered, length, split},
    limits::{self, in_mib},
    lines::{Line, Lines},
    record::{TYPES, VERSION},
};

pub const SESSION_FILE: &str = "session.jsonl";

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
        let advice = r#"Start it with a line such as {"type":"session","version":1,"name":"checkout","os":"linux","resolution":[1366,768]}."#;
        return Err(Error::refused(&file, "it has no `session` line", advice));
    };
    if header.name.is_empty() {
        header.name = name.into();
    }
    Ok(Session::from_records(files.clone(), split(path).0, records))
}

fn read_records(file: &str, mut lines: Lines) -> Result<Vec<Record>, Error> {
    let mut records: Vec<Record> = Vec::new();
    let mut header = None;
    // A line that stops short is a fault only if another follows it.
    let mut half_written = None;
    while let Some(line) = lines.next().map_err(|error| Error::unreadable(file, &error))? {
        if let Some(error) = half_written {
            return Err(error);
        }
        let parsed = match line {
            Line::Text(text) => parse(text),
            Line::TooLong => {
                let limit = in_mib(limits::LINE_BYTES);
                Err(Fault::Wrong(format!("the line is longer than the limit of {limit}"), MEND))
            }
        };
        let refuse = |cause, advice| Error::at_line(file, lines.number, cause, advice);
        match parsed {
            Ok(Record::Unknown) => {}
            Ok(Record::Session(_))
                if header.is_some_and(|at| Ok(&records[at]) != parsed.as_ref()) =>
            {
                let advice = "Keep each session in a folder of its own.";
                return Err(refuse("a second session starts here".into(), advice));
            }
            Ok(_) if records.len() == limits::RECORDS => {
                let cause = format!("it has more than the limit of {} lines", limits::RECORDS);
                return Err(refuse(cause, SPLIT));
            }
            Ok(record) => {
                if let Record::Session(_) = record {
                    header = Some(records.len());
                }
                records.push(record);
            }
            Err(Fault::StopsShort) => {
                let advice = "Each record must be whole, and on one line.";
                half_written =
                    Some(refuse("the line stops in the middle of a record".into(), advice));
            }
            Err(Fault::Wrong(cause, advice)) => return Err(refuse(cause, advice)),
        }
    }
    Ok(records)
}

#[derive(PartialEq)]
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
            format!("the session has version {version}, and this Stillframe reads {VERSION}");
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

/// Some languages write 1366 as `1366.0`.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(drop_zero_fractions),
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number == f64::from(number as u32))
            {
                *value = (whole as u32).into();
            }
        }
    }
}
