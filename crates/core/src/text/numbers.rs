//! Numbers and places, as they are written in sentences.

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
    fn numbers_read_well() {
        assert_eq!(ms(1234567.6), "1,234,568 ms");
        assert_eq!(whole(-1200.0), "-1,200");
        assert_eq!(bytes(58_000.0), "58 kB");
        assert_eq!(a("18 px spinner"), "An 18 px spinner");
        assert_eq!(a("180 px spinner"), "A 180 px spinner");
    }
}
