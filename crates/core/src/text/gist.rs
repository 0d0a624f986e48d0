//! A locator in the few words that tell it from others.

/// Such as `row Ada › button Edit` for
/// `getByRole('row', { name: 'Ada' }).getByRole('button', { name: 'Edit' })`. Any other text stays
/// as it is.
pub fn gist(label: &str) -> String {
    let mut parts = Vec::new();
    let mut rest = label;
    loop {
        let Some((words, after)) = first_call(rest) else { return label.into() };
        parts.push(words);
        match after.strip_prefix('.') {
            Some(more) => rest = more,
            None if after.is_empty() => return parts.join(" › "),
            None => return label.into(),
        }
    }
}

/// The strings and patterns in its arguments, or else all of it; and what follows it.
fn first_call(code: &str) -> Option<(String, &str)> {
    let name = code.split_once('(')?.0;
    if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphabetic()) {
        return None;
    }
    let (mut letters, mut literals, mut depth) = (code.char_indices(), Vec::new(), 0);
    let end = loop {
        match letters.next()? {
            (_, '(') => depth += 1,
            (at, ')') if depth == 1 => break at + 1,
            (_, ')') => depth -= 1,
            (_, quote @ ('\'' | '"' | '/')) => {
                let mut literal = String::new();
                loop {
                    match letters.next()?.1 {
                        '\\' => literal.push(letters.next()?.1),
                        letter if letter == quote => break,
                        letter => literal.push(letter),
                    }
                }
                literals.push(literal);
            }
            _ => {}
        }
    };
    let words = if literals.is_empty() { code[..end].into() } else { literals.join(" ") };
    Some((words, &code[end..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_names_the_element() {
        for (label, expected) in [
            (
                "getByRole('row', { name: 'Ada' }).getByRole('button', { name: 'Edit', exact: true })",
                "row Ada › button Edit",
            ),
            ("locator('li:has(a)').filter({ hasText: /due/i }).nth(2)", "li:has(a) › due › nth(2)"),
            (r"getByText('It\'s (new)')", "It's (new)"),
        ] {
            assert_eq!(gist(label), expected);
        }
        for text in ["the save button (blue)", "/orders", "Save(s) now", "locator('a", ""] {
            assert_eq!(gist(text), text);
        }
    }
}
