//! Remembers known texts, and finds them or any long stretch of them in another.

use std::collections::{BTreeSet, HashMap};

use super::{
    hidden::{Hidden, StandIn},
    spelling::{Letter, plain, readings},
};

/// Anything shorter occurs in every sentence, and tells nothing.
const SHORTEST: usize = 3;
/// A long text is often quoted in part, so any stretch of this length is found. Shorter ones
/// would turn up in ordinary words.
pub const STRETCH: usize = 16;

#[derive(Default)]
pub struct KnownTexts {
    /// Each short text and each stretch of a long one, by its lower case.
    pieces: HashMap<Vec<char>, Vec<Piece>>,
    lengths: BTreeSet<usize>,
}

struct Piece {
    exactly: Vec<char>,
    stand_in: StandIn,
}

fn lower_case(letters: impl IntoIterator<Item = char>) -> Vec<char> {
    letters.into_iter().map(|letter| letter.to_lowercase().next().unwrap_or(letter)).collect()
}

impl KnownTexts {
    /// Says whether any of it was new.
    pub fn add(&mut self, text: &str, stand_in: StandIn) -> bool {
        let letters = plain(text);
        let length = letters.len().clamp(SHORTEST, STRETCH);
        let mut is_new = false;
        for stretch in letters.windows(length) {
            let known = self.pieces.entry(lower_case(stretch.iter().copied())).or_default();
            if known.iter().all(|piece| piece.exactly != stretch) {
                known.push(Piece { exactly: stretch.into(), stand_in });
                self.lengths.insert(length);
                is_new = true;
            }
        }
        is_new
    }

    pub fn find_in(&self, text: &str) -> Vec<Hidden> {
        let readings = if self.pieces.is_empty() { Vec::new() } else { readings(text) };
        readings.iter().flat_map(|reading| self.find_in_reading(reading)).collect()
    }

    /// A page may show a word in another case, and a selector match it in any. But a short word
    /// that is only part of another must be spelt just as it was typed.
    fn find_in_reading(&self, reading: &[Letter]) -> Vec<Hidden> {
        let letters: Vec<char> = reading.iter().map(|letter| letter.0).collect();
        let lower = lower_case(letters.iter().copied());
        let is_in_word = |at: Option<usize>| {
            at.and_then(|at| letters.get(at)).is_some_and(|it| it.is_alphanumeric())
        };
        let find = |start: usize, end: usize| {
            let known = self.pieces.get(lower.get(start..end)?)?;
            let is_whole = end - start == STRETCH
                || !is_in_word(start.checked_sub(1)) && !is_in_word(Some(end));
            let exact = known.iter().find(|piece| piece.exactly == letters[start..end]);
            let piece = exact.or(known.first().filter(|_| is_whole))?;
            Some((reading[start].1.start..reading[end - 1].1.end, piece.stand_in))
        };
        let places = (0..letters.len())
            .flat_map(|start| self.lengths.iter().map(move |it| (start, start + it)));
        places.filter_map(|(start, end)| find(start, end)).collect()
    }
}
