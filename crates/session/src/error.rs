use std::io;

pub(crate) const KINDS: &str = "Give a Stillframe session, a Playwright trace, a Chrome \
    performance trace, a video, or PNG, JPEG or WebP screenshots.";

/// Why a recording did not open. The text names the file, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {cause}. {advice}", line.map_or(String::new(), |n| format!(", line {n}")))]
pub struct Error {
    pub file: String,
    line: Option<usize>,
    pub(crate) cause: String,
    pub(crate) advice: &'static str,
}

impl Error {
    pub(crate) fn refused(file: &str, cause: impl Into<String>, advice: &'static str) -> Self {
        Self { file: file.into(), line: None, cause: cause.into(), advice }
    }

    pub(crate) fn at_line(file: &str, line: usize, cause: String, advice: &'static str) -> Self {
        Self { file: file.into(), line: Some(line), cause, advice }
    }

    /// Where one recording was wanted.
    pub(crate) fn several(file: &str, count: usize, example: &str) -> Self {
        let cause = format!("it holds {count} recordings, such as {example}");
        Self::refused(file, cause, "Name one, or give them all to the check command.")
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
