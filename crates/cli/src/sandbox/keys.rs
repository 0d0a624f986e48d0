//! TestDriver's key names, as the browser's key events.

use anyhow::{Result, bail};

pub const ALT: u8 = 1;
pub const CONTROL: u8 = 2;
pub const META: u8 = 4;
pub const SHIFT: u8 = 8;

/// The DOM's name, the virtual key code, the modifier bit, and the other names that tests use.
const NAMED: &[(&str, u32, u8, &[&str])] = &[
    ("Alt", 18, ALT, &["option", "altleft", "altright"]),
    ("Control", 17, CONTROL, &["ctrl", "ctrlleft", "ctrlright"]),
    ("Meta", 91, META, &["command", "cmd", "win", "winleft", "super"]),
    ("Shift", 16, SHIFT, &["shiftleft", "shiftright"]),
    ("ArrowDown", 40, 0, &["down"]),
    ("ArrowLeft", 37, 0, &["left"]),
    ("ArrowRight", 39, 0, &["right"]),
    ("ArrowUp", 38, 0, &["up"]),
    ("Backspace", 8, 0, &[]),
    ("CapsLock", 20, 0, &[]),
    ("Delete", 46, 0, &["del"]),
    ("End", 35, 0, &[]),
    ("Enter", 13, 0, &["return", "\n", "\r"]),
    ("Escape", 27, 0, &["esc"]),
    ("Home", 36, 0, &[]),
    ("Insert", 45, 0, &[]),
    ("PageDown", 34, 0, &["pgdn"]),
    ("PageUp", 33, 0, &["pgup"]),
    ("Tab", 9, 0, &["\t"]),
];

#[derive(Debug, Default)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub virtual_code: u32,
    pub modifier: u8,
    /// What it types.
    pub text: String,
}

impl Key {
    pub fn named(name: &str) -> Result<Self> {
        let lower = name.to_lowercase();
        let matches = |dom: &str, others: &[&str]| {
            dom.eq_ignore_ascii_case(name) || others.contains(&&*lower)
        };
        if let Some(&(dom, virtual_code, modifier, _)) =
            NAMED.iter().find(|key| matches(key.0, key.3))
        {
            let code = if modifier == 0 { dom.into() } else { format!("{dom}Left") };
            let text = if dom == "Enter" { "\r" } else { "" }.into();
            return Ok(Self { key: dom.into(), code, virtual_code, modifier, text });
        }
        if let Some(Ok(number @ 1..=24)) = lower.strip_prefix('f').map(str::parse::<u32>) {
            let key = format!("F{number}");
            return Ok(Self {
                code: key.clone(),
                key,
                virtual_code: 111 + number,
                ..Self::default()
            });
        }
        let mut characters = if lower == "space" { " " } else { name }.chars();
        match (characters.next(), characters.next()) {
            (Some(character), None) => Ok(Self::typing(character)),
            _ => bail!("there is no key called {name:?}"),
        }
    }

    fn typing(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let code = match upper {
            'A'..='Z' => format!("Key{upper}"),
            '0'..='9' => format!("Digit{upper}"),
            ' ' => "Space".into(),
            _ => String::new(),
        };
        let virtual_code = if code.is_empty() { 0 } else { upper.into() };
        Self { key: character.into(), code, virtual_code, modifier: 0, text: character.into() }
    }
}
