use std::io;

use crate::Recording;

/// Why a recording did not open. The text names the file, the cause and what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Only a browser can decode it. [`Recording::reader`] gives its bytes.
    #[error(
        "{file}: this is a video, which needs a browser's decoder. Open it in the inspector \
         (`stillframe FILE`), where Save writes it as a session."
    )]
    Video { file: String, recording: Recording },
    /// A folder or zip of recordings, each of which can be opened from the same files.
    #[error(
        "{file}: it holds {} recordings, such as {}. Name one, or use `stillframe check` for all.",
        recordings.len(),
        recordings.last().map_or("", |recording| &recording.path)
    )]
    Several { file: String, recordings: Vec<Recording> },
    #[error("{file}{}: {cause}. {advice}", line.map_or(String::new(), |n| format!(", line {n}")))]
    Refused { file: String, line: Option<usize>, cause: String, advice: &'static str },
}

impl Error {
    pub(crate) fn refused(file: &str, cause: impl Into<String>, advice: &'static str) -> Self {
        Self::Refused { file: file.into(), line: None, cause: cause.into(), advice }
    }

    pub(crate) fn at_line(file: &str, line: usize, cause: String, advice: &'static str) -> Self {
        Self::Refused { file: file.into(), line: Some(line), cause, advice }
    }

    pub(crate) fn unreadable(file: &str, error: &io::Error) -> Self {
        let advice = match error.kind() {
            io::ErrorKind::NotFound => "Check the path.",
            io::ErrorKind::PermissionDenied => "Check its permissions.",
            _ => "Use an intact copy of the original file, or record it again.",
        };
        Self::refused(file, error.to_string(), advice)
    }
}

/// serde's message without its position, which counts from the start of one line or event.
pub(crate) fn json_cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    // It may quote a value of any length.
    let cause: String = cause.chars().take(200).collect();
    match error.is_data() {
        true => cause.replace("f64", "a number").replace("u32", "a whole number"),
        false => format!("not JSON ({cause})"),
    }
}
