//! Credentials that nobody typed: those that are named as such, and words that look random.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::hidden::{Hidden, StandIn};

/// 96 bits in base64. No credential worth guarding is shorter.
const SHORTEST_TOKEN: usize = 16;
/// Names with dashes are often as long as that, so a token with dashes must be longer.
const SHORTEST_DASHED_TOKEN: usize = 20;
/// One oddity makes a name such as `step2b`, and two a name such as `i18n-h264`.
const FEWEST_ODDITIES: usize = 3;

/// The first group that each matches is the credential.
static NAMED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let name = r"[\w-]*(?:password|passwd|pwd|secret|token|api[_-]?key|session[_-]?id)";
    let patterns = [
        r#"(?i)cookies?\\?["']?\s*[:=]\s*\\?["']?([\w.$-]+=.*)"#,
        r#"(?i)\bauthorization\\?["']?:\s*\\?["']?(?:bearer|basic|token) ([^\s"'\\]+)"#,
        r"\b(?:Bearer|Basic) ([\w.~+/-]*(?:[\d=]|[a-z][A-Z])[\w.~+/=-]*)",
        &format!(r#"(?i)\b{name}=([^\s"'&\]]+)"#),
        &format!(r#"(?i)"{name}"\s*:\s*"((?:\\.|[^"\\])+)"#),
        // A JSON web token, and a UUID.
        r"(eyJ[\w-]+\.[\w-]+\.[\w-]*)",
        r"(?i)([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})",
    ];
    patterns.iter().map(|pattern| Regex::new(pattern).expect("it is valid")).collect()
});
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w+-]+(?:==?\B)?").expect("it is valid"));

pub fn credentials(text: &str) -> Vec<Hidden> {
    let named = NAMED.iter().flat_map(|it| it.captures_iter(text)).filter_map(|it| it.get(1));
    let random = WORD.find_iter(text).filter(|word| is_random(word.as_str()));
    named.chain(random).map(|found| (found.range(), StandIn::Secret)).collect()
}

/// A name is made of words and a few short numbers. Anything long that is not is taken for a token.
fn is_random(word: &str) -> bool {
    let pieces = || word.split(['-', '_', '+', '=']);
    let is_long =
        word.len() >= SHORTEST_DASHED_TOKEN || pieces().any(|it| it.len() >= SHORTEST_TOKEN);
    is_long && pieces().map(oddities).sum::<usize>() >= FEWEST_ODDITIES
        || pieces().any(has_no_words)
}

/// A name this long marks where its words start, by case or by dashes.
fn has_no_words(piece: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| piece.as_bytes().iter().any(kind);
    piece.len() >= SHORTEST_DASHED_TOKEN
        && has(u8::is_ascii_digit)
        && !(has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase))
}

/// How many things about a piece no name would have.
fn oddities(piece: &str) -> usize {
    let runs = runs(piece);
    let of_run = |(index, run): (usize, &&str)| {
        if run.starts_with(|c: char| c.is_ascii_digit()) {
            let is_inside = index > 0 && index + 1 < runs.len();
            return usize::from(is_inside) + run.len().saturating_sub(1) / 4;
        }
        let consonants = run.split(is_vowel);
        let clusters: usize = consonants.clone().map(|cluster| cluster.len() / 5).sum();
        let is_fragment =
            runs.len() > 1 && (run.len() == 1 || consonants.count() == 1 && !is_acronym(run));
        usize::from(is_fragment) + clusters + run.len() / 10 * usize::from(run.len() > 20)
    };
    // A name has few words such as `to` and `Id`, `Btn` or `PDF`.
    let is_terse = |run: &&&str| run.len() <= 2 || !run.contains(is_vowel) || is_upper_case(run);
    let words = runs.iter().filter(|run| run.starts_with(char::is_alphabetic));
    let terse = words.filter(is_terse).count().saturating_sub(2);
    let count = runs.iter().enumerate().map(of_run).sum::<usize>() + terse;
    // Short pieces are abbreviations, such as `h1` and `a11y`.
    match piece.len() {
        ..=3 => 0,
        4..=5 => count.min(1),
        _ => count,
    }
}

fn is_vowel(letter: char) -> bool {
    "aeiouy".contains(letter.to_ascii_lowercase())
}

fn is_upper_case(run: &str) -> bool {
    run.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// Such as `PDF` or `Btn`. Random letters seldom come three in one case.
fn is_acronym(run: &str) -> bool {
    (3..=4).contains(&run.len())
}

/// Splits `getHTMLRow12` into `get`, `HTML`, `Row` and `12`.
fn runs(piece: &str) -> Vec<&str> {
    let bytes = piece.as_bytes();
    let starts_run = |&at: &usize| {
        let (before, here) = (bytes[at - 1], bytes[at]);
        let starts_word = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        before.is_ascii_digit() != here.is_ascii_digit()
            || here.is_ascii_uppercase() && (before.is_ascii_lowercase() || starts_word)
    };
    let edges: Vec<usize> =
        [0].into_iter().chain((1..bytes.len()).filter(starts_run)).chain([bytes.len()]).collect();
    edges.windows(2).map(|pair| &piece[pair[0]..pair[1]]).collect()
}
