//! Tells keys that type something from shortcuts and special keys.

/// Playwright's names for keys that type, and what each types on a US keyboard.
const NAMED_CHARACTERS: [(&str, char); 16] = [
    ("backquote", '`'),
    ("backslash", '\\'),
    ("bracketleft", '['),
    ("bracketright", ']'),
    ("comma", ','),
    ("equal", '='),
    ("minus", '-'),
    ("numpadadd", '+'),
    ("numpaddecimal", '.'),
    ("numpaddivide", '/'),
    ("numpadmultiply", '*'),
    ("numpadsubtract", '-'),
    ("period", '.'),
    ("quote", '\''),
    ("semicolon", ';'),
    ("slash", '/'),
];

/// The keys of a chord such as `Control+Shift++`.
pub fn of_chord(chord: &str) -> Vec<&str> {
    let (modifiers, plus) = chord.strip_suffix('+').map_or((chord, None), |rest| (rest, Some("+")));
    modifiers.split('+').filter(|key| !key.is_empty()).chain(plus).collect()
}

/// What these keys type. It is empty for a shortcut.
pub fn typed_by(keys: &[&str]) -> String {
    let names: Vec<String> = keys.iter().map(|key| key.to_lowercase()).collect();
    let has = |modifiers: &[&str]| {
        names.iter().any(|name| modifiers.iter().any(|it| name.starts_with(it)))
    };
    let (control, alt) = (has(&["ctrl", "control"]), has(&["alt"]) && !has(&["altgr"]));
    // Control with Alt is AltGr, which types on many layouts. So does Option on a Mac.
    let is_shortcut = control != alt || has(&["meta", "command", "cmd", "win", "super"]);
    keys.iter()
        .zip(&names)
        .filter(|_| !is_shortcut)
        .filter_map(|(key, name)| character(key, name))
        .collect()
}

fn character(key: &str, name: &str) -> Option<char> {
    let coded =
        ["key", "digit", "numpad", "num"].iter().find_map(|it| name.strip_prefix(it)?.parse().ok());
    let named =
        NAMED_CHARACTERS.iter().find(|(known, _)| *known == name).map(|(_, character)| *character);
    key.parse().ok().or(coded).or(named)
}
