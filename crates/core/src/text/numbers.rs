//! Numbers and places, as they are written.

use crate::geometry::Rect;

/// Rounded, with commas between the thousands.
pub fn whole(value: f64) -> String {
    let digits = (value.abs().round() as u64).to_string();
    let mut text = String::from(if value <= -0.5 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub fn ms(value: f64) -> String {
    format!("{} ms", whole(value))
}

pub fn seconds(ms: f64) -> String {
    format!("{:.1} s", ms / 1000.0)
}

/// In milliseconds where it is short, and in seconds where it is long.
pub fn duration(value: f64) -> String {
    if value.abs() < 10_000.0 { ms(value) } else { seconds(value) }
}

/// A moment in the session, as `m:ss` with `decimals` places.
pub fn clock(ms: f64, decimals: usize) -> String {
    let per_second = 10_u64.pow(decimals as u32);
    let units = (ms.max(0.0) * per_second as f64 / 1e3).round() as u64;
    let (seconds, fraction) = (units / per_second, units % per_second);
    let time = format!("{}:{:02}", seconds / 60, seconds % 60);
    if decimals == 0 { time } else { format!("{time}.{fraction:0decimals$}") }
}

/// At most `decimals` places, with no zeros at the end.
pub fn trimmed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

pub fn percent(value: f64) -> String {
    if value > 0.0 && value < 0.0005 {
        return "under 0.001 %".into();
    }
    format!("{} %", trimmed(value, if value < 0.1 { 3 } else { 2 }))
}

pub fn bytes_a_second(rate: f64) -> String {
    match rate {
        1e6.. => format!("{:.1} MB/s", rate / 1e6),
        1e3.. => format!("{:.1} kB/s", rate / 1e3),
        _ => format!("{rate:.0} B/s"),
    }
}

pub fn place(rect: Rect) -> String {
    format!("{} × {} px at {}, {}", rect.width, rect.height, rect.x, rect.y)
}

pub fn bytes(value: f64) -> String {
    match value.abs() {
        ..10_000.0 => format!("{} B", whole(value)),
        _ => format!("{} kB", whole(value / 1000.0)),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(number as f64), if number == 1 { "" } else { "s" })
}

/// Such as "320x180 px area".
pub(super) fn area(region: Rect) -> String {
    format!("{} px area", region.size())
}

/// Such as "A 320x180 px area".
pub(super) fn an_area(region: Rect) -> String {
    a(&area(region))
}

/// Starts a sentence whose next word may be a number: "An 18 px spinner", "A 96 px spinner".
pub(super) fn a(phrase: &str) -> String {
    let digits = phrase.chars().take_while(char::is_ascii_digit).count();
    let eleven_or_eighteen = digits % 3 == 2 && ["11", "18"].contains(&&phrase[..2]);
    format!("{} {phrase}", if phrase.starts_with('8') || eleven_or_eighteen { "An" } else { "A" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_minutes() {
        assert_eq!(clock(59_999.6, 3), "1:00.000");
        assert_eq!(clock(61_250.0, 2), "1:01.25");
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(ms(1234567.6), "1,234,568 ms");
        assert_eq!(whole(-1200.0), "-1,200");
        assert_eq!(bytes(58_000.0), "58 kB");
        assert_eq!(duration(-1234.0), "-1,234 ms");
        assert_eq!(duration(12_340.0), "12.3 s");
        assert_eq!(percent(100.0), "100 %");
        assert_eq!(percent(0.016), "0.016 %");
        assert_eq!(a("18 px spinner"), "An 18 px spinner");
        assert_eq!(a("180 px spinner"), "A 180 px spinner");
    }
}
