//! Numbers with their units.

use stillframe_core::{geometry::Rect, text::whole};

/// A length of time.
pub fn duration(ms: f64) -> String {
    if ms.abs() < 10_000.0 { format!("{} ms", whole(ms)) } else { format!("{:.1} s", ms / 1e3) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_minutes() {
        assert_eq!(clock(59_999.6, 3), "1:00.000");
        assert_eq!(clock(61_250.0, 2), "1:01.25");
    }

    #[test]
    fn numbers_are_grouped_and_trimmed() {
        assert_eq!(duration(-1234.0), "-1,234 ms");
        assert_eq!(percent(100.0), "100 %");
        assert_eq!(percent(0.016), "0.016 %");
    }
}
