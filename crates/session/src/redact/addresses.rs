//! The parts of an address that can carry credentials: all but its scheme, host and path.

use std::{ops::Range, sync::LazyLock};

use regex_lite::Regex;

use super::hidden::{Hidden, StandIn, apply};

/// An address of these kinds is its own content.
static CONTENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:data:(\w*/?[\w.+-]*[;,].*)|javascript:(\S.*))").expect("it is valid")
});
static SCHEME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w://").expect("it is valid"));
/// The query, fragment or parameters of an address that may have no scheme.
static PARAMETERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w/]([?#;&][\w.%\[\]-]+=)").expect("it is valid"));

pub fn bare_address(address: &str) -> String {
    apply(address, secret_parts(address))
}

/// For a text that is one address, whole or relative.
pub fn secret_parts(address: &str) -> Vec<Hidden> {
    let trimmed = address.trim_start().to_ascii_lowercase();
    if ["data:", "javascript:"].iter().any(|scheme| trimmed.starts_with(scheme)) {
        let content = address.find(':').map_or(0, |colon| colon + 1)..address.len();
        return vec![(content, StandIn::Nothing)];
    }
    let first_mark = address.find(['/', '?', '#', ';']).unwrap_or(address.len());
    let authority = address[first_mark..].starts_with("//").then_some(first_mark + 2);
    parts_of(address, authority.unwrap_or(0)..address.len()).collect()
}

/// For any text, which may have addresses in it.
pub fn secret_parts_within(text: &str) -> Vec<Hidden> {
    let contents = CONTENT.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    let mut parts: Vec<Hidden> = contents.map(|it| (it.range(), StandIn::Nothing)).collect();
    for scheme in SCHEME.find_iter(text) {
        parts.extend(parts_of(text, scheme.end()..end_of_address(text, scheme.start())));
    }
    for parameters in PARAMETERS.captures_iter(text).filter_map(|found| found.get(1)) {
        let start = parameters.start();
        parts.push((start..end_of_address(text, start), StandIn::Nothing));
    }
    parts
}

/// An apostrophe may be part of an address, so one ends it only where another opened it.
fn end_of_address(text: &str, within: usize) -> usize {
    let is_outside = |c: char| c.is_whitespace() || matches!(c, '"' | '<' | '>');
    let word = text[..within].rsplit(is_outside).next().unwrap_or_default();
    let is_quoted = word.matches('\'').count() % 2 == 1;
    let is_end = |&(at, c): &(usize, char)| {
        let closes =
            c == '\'' && is_quoted && !text[within + at + 1..].starts_with(char::is_alphanumeric);
        let is_escaped = text[..within + at].ends_with('\\') && !c.is_whitespace();
        (is_outside(c) || closes) && !is_escaped
    };
    text[within..].char_indices().find(is_end).map_or(text.len(), |(at, _)| within + at)
}

/// `span` runs from after the `//` to the end of the address.
fn parts_of(text: &str, span: Range<usize>) -> impl Iterator<Item = Hidden> {
    let host = span.start + credentials_length(&text[span.clone()]);
    let tail = text[host..span.end].find(['?', '#', ';']).map_or(span.end, |at| host + at);
    [span.start..host, tail..span.end]
        .into_iter()
        .filter(|range| !range.is_empty())
        .map(|range| (range, StandIn::Nothing))
}

/// The length of `user:password@`. People leave a `#`, `?` or `/` in a password unescaped, which
/// by the standard would end the host, and make half of the password a port.
fn credentials_length(rest: &str) -> usize {
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let (Some(first_at), Some(last_at)) = (rest.find('@'), rest.rfind('@')) else { return 0 };
    // What follows a second `@` may be the host, or the end of a query.
    let is_in_doubt = rest[first_at..last_at].contains(['?', '#', ';']);
    let through_last_at = if is_in_doubt { rest.len() } else { last_at + 1 };
    let port = authority.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.contains(']'));
    match port {
        _ if first_at < authority.len() => through_last_at,
        None => 0,
        Some(port) if !port.bytes().all(|digit| digit.is_ascii_digit()) => through_last_at,
        Some(_) if rest[authority.len()..].starts_with('/') => 0,
        // `bob:12#x@host` or `host:12?to=bob@host`: what is safe to show of one gives away the other.
        Some(_) => rest.len(),
    }
}
