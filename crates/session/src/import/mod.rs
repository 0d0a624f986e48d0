//! One module for each foreign format. Each lists records, and [`finish`] makes them a session.

pub mod chrome;
pub mod playwright;
pub mod screenshots;
mod traffic;

use std::rc::Rc;

use crate::{Error, Files, Record, Session, limits};

fn finish(
    files: Rc<dyn Files>,
    folder: &str,
    file: &str,
    records: Vec<Record>,
) -> Result<Session, Error> {
    check_count(file, records.len())?;
    let checked = records.into_iter().map(Record::checked).collect::<Result<_, _>>();
    let records = checked.map_err(|cause| Error::refused(file, cause, "Record it again."))?;
    Ok(Session::from_records(files, folder, records))
}

fn check_count(file: &str, events: usize) -> Result<(), Error> {
    if events <= limits::RECORDS {
        return Ok(());
    }
    let cause =
        format!("it has more than the limit of {} frames, inputs and requests", limits::RECORDS);
    Err(Error::refused(file, cause, "Record a shorter stretch."))
}

/// To the microsecond, so that subtracting two clocks leaves no noise in the digits.
fn tidy(ms: f64) -> f64 {
    (ms * 1000.0).round() / 1000.0
}

/// As much of a name as a list can show.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
