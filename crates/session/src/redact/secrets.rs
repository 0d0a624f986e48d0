//! What one recording must not show.

use std::collections::VecDeque;

use serde_json::Value;

use super::{
    addresses,
    hidden::{Hidden, StandIn, apply},
    keys, tokens,
    typed::{KnownTexts, STRETCH},
};

/// Of any text that is written. It fills the inspector's panel.
const LONGEST_SHOWN: usize = 500;
/// How much of a text is searched. It is far more than is shown, so that a cut shows nothing.
const LONGEST_SEARCHED: usize = 20 * LONGEST_SHOWN;
/// Text that is typed key by key is hidden from this length on: that of a PIN.
const SHORTEST_KEYED: usize = 4;

/// Is told what a test types, and takes that and any credential out of text that is to be written.
#[derive(Default)]
pub struct Secrets {
    known: KnownTexts,
    typed_count: usize,
    /// The last characters that were typed one or two at a time, and the number that they share.
    keyed: Option<(VecDeque<char>, usize)>,
}

impl Secrets {
    pub fn typed(&mut self, text: &str) {
        if text.chars().count() > 2 {
            self.keyed = None;
            self.typed_count +=
                usize::from(self.known.add(text, StandIn::Typed(self.typed_count + 1)));
            return;
        }
        text.chars().for_each(|character| self.keyed_in(character));
    }

    /// Where a secret began among single keys is not known, so each ending of them is one.
    fn keyed_in(&mut self, character: char) {
        let (recent, number) = self.keyed.get_or_insert_with(|| {
            self.typed_count += 1;
            (VecDeque::new(), self.typed_count)
        });
        recent.push_back(character);
        recent.drain(..recent.len().saturating_sub(STRETCH));
        for start in 0..(recent.len() + 1).saturating_sub(SHORTEST_KEYED) {
            self.known.add(&recent.range(start..).collect::<String>(), StandIn::Typed(*number));
        }
    }

    /// Gives the label of a shortcut or a special key. Other keys are typed text, and have none.
    pub fn pressed(&mut self, keys: &[&str]) -> Option<String> {
        let typed = keys::typed_by(keys);
        self.typed(&typed);
        typed.is_empty().then(|| keys.join("+"))
    }

    /// The same for keys as Playwright writes them, such as `Control+a`.
    pub fn pressed_chord(&mut self, chord: &str) -> Option<String> {
        self.pressed(&keys::of_chord(chord))
    }

    /// Takes in a call of Playwright's protocol, which all its ways to type come down to.
    pub fn playwright_call(&mut self, method: &str, params: &Value) {
        let text = |name: &str| params[name].as_str().unwrap_or_default();
        match method {
            "fill" => self.typed(text("value")),
            "type" | "keyboardType" | "keyboardInsertText" => self.typed(text("text")),
            "accept" => self.typed(text("promptText")),
            "press" | "keyboardPress" | "keyboardDown" => _ = self.pressed_chord(text("key")),
            _ => {}
        }
    }

    /// The label of a chord that has been taken in already.
    pub fn key_label(chord: &str) -> Option<String> {
        keys::typed_by(&keys::of_chord(chord)).is_empty().then(|| chord.into())
    }

    /// A key or a password that the test was given.
    pub fn credential(&mut self, text: &str) {
        self.known.add(text, StandIn::Secret);
    }

    /// A label, a description or a message, fit to be written.
    pub fn scrub(&self, text: &str) -> String {
        self.without(text, addresses::secret_parts_within)
    }

    /// The same for a text that is one address, which then keeps only its scheme, host and path.
    pub fn scrub_address(&self, address: &str) -> String {
        self.without(address, addresses::secret_parts)
    }

    fn without(&self, text: &str, address_parts: fn(&str) -> Vec<Hidden>) -> String {
        let searched = first(text, LONGEST_SEARCHED);
        let mut parts =
            [self.known.find_in(searched), tokens::credentials(searched), address_parts(searched)]
                .concat();
        if searched.len() < text.len() {
            // What the cut splits could not be found.
            let doubtful = first(searched, LONGEST_SEARCHED - LONGEST_SHOWN).len();
            parts.push((doubtful..searched.len(), StandIn::Nothing));
        }
        let clean = apply(searched, parts);
        let shown = first(&clean, LONGEST_SHOWN);
        if shown.len() < clean.len() { format!("{shown}…") } else { clean }
    }
}

fn first(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}
