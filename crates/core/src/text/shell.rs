//! Commands to paste into a shell.

/// Quoting keeps a strange word from being run. PowerShell doubles a quote, where others escape it.
pub fn command_line(program: &str, arguments: &[String], is_powershell: bool) -> String {
    let word = |word: &String| {
        let is_plain =
            |c: char| c.is_alphanumeric() || "_-./:@+,=".contains(c) || is_powershell && c == '\\';
        match !word.is_empty() && word.chars().all(is_plain) {
            true => word.clone(),
            false => {
                format!("'{}'", word.replace('\'', if is_powershell { "''" } else { r"'\''" }))
            }
        }
    };
    format!("{program} {}", arguments.iter().map(word).collect::<Vec<_>>().join(" "))
}
