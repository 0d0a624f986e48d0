//! What a text says once its escapes are undone, so that typed text is found however it is quoted.

use std::ops::Range;

use percent_encoding::percent_decode_str;

/// As in an address, within JSON, within an error message.
const MOST_LAYERS: usize = 3;

/// A character, and where the text has it.
pub type Letter = (char, Range<usize>);

/// Reads an escape at the start of some text, and gives its character and its length in characters.
type Unescape = fn(&str) -> Option<(char, usize)>;

const ESCAPES: [(char, Unescape); 3] = [('\\', backslash), ('%', percent), ('&', entity)];
/// Four bytes of UTF-8 as `%XX`, or two `\uXXXX`.
const LONGEST_ESCAPE: usize = 12;

/// The text as it is, and with every mix of its escapes undone: what was typed may itself hold
/// something that looks like one.
pub fn readings(text: &str) -> Vec<Vec<Letter>> {
    let mut readings = vec![letters(text)];
    let mut newest = 0..1;
    for _ in 0..MOST_LAYERS {
        for (from, escape) in newest.clone().flat_map(|from| ESCAPES.map(|escape| (from, escape))) {
            let reading = unescaped(&readings[from], escape);
            if !readings.contains(&reading) {
                readings.push(reading);
            }
        }
        newest = newest.end..readings.len();
    }
    readings.into_iter().map(with_plain_spaces).collect()
}

/// A typed text, in the form in which [`readings`] would have it.
pub fn plain(text: &str) -> Vec<char> {
    let letters = with_plain_spaces(letters(text.trim()));
    letters.into_iter().map(|(letter, _)| letter).collect()
}

fn letters(text: &str) -> Vec<Letter> {
    text.char_indices().map(|(at, letter)| (letter, at..at + letter.len_utf8())).collect()
}

/// Pages collapse white space, and forms send it as `+`.
fn with_plain_spaces(letters: Vec<Letter>) -> Vec<Letter> {
    let is_space = |(letter, _): &Letter| letter.is_whitespace() || *letter == '+';
    let runs = letters.chunk_by(|a, b| is_space(a) && is_space(b));
    let plain = runs.map(|run| match is_space(&run[0]) {
        true => (' ', run[0].1.start..run[run.len() - 1].1.end),
        false => run[0].clone(),
    });
    plain.collect()
}

fn unescaped(mut letters: &[Letter], (mark, unescape): (char, Unescape)) -> Vec<Letter> {
    let mut reading = Vec::with_capacity(letters.len());
    while let [(first, place), ..] = letters {
        let ahead = || letters.iter().take(LONGEST_ESCAPE).map(|it| it.0).collect::<String>();
        let escape = (*first == mark).then(|| unescape(&ahead())).flatten();
        let (letter, length) = escape.unwrap_or((*first, 1));
        reading.push((letter, place.start..letters[length - 1].1.end));
        letters = &letters[length..];
    }
    reading
}

fn hex(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// As in JSON, JavaScript, a regular expression or a selector.
fn backslash(text: &str) -> Option<(char, usize)> {
    let as_json = |length: usize| {
        let quoted = format!("\"{}\"", text.get(..length)?);
        Some((serde_json::from_str(&quoted).ok()?, length))
    };
    let as_byte = || Some((hex(text.strip_prefix("\\x")?.get(..2)?)?, 4));
    [2, 6, 12]
        .into_iter()
        .find_map(as_json)
        .or_else(as_byte)
        .or(text.chars().nth(1).map(|it| (it, 2)))
}

fn percent(text: &str) -> Option<(char, usize)> {
    [3, 6, 9, 12].into_iter().find_map(|length| {
        let decoded = percent_decode_str(text.get(..length)?).decode_utf8().ok()?;
        Some((decoded.parse().ok()?, length))
    })
}

/// Those that escaping for HTML writes.
fn entity(text: &str) -> Option<(char, usize)> {
    let (name, _) = text[1..].split_once(';')?;
    let letter = match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        _ => match name.strip_prefix("#x") {
            Some(digits) => hex(digits)?,
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
        },
    };
    Some((letter, name.len() + 2))
}
