//! Standard output and standard error.

use std::{
    env,
    io::{self, BufWriter, Write},
};

use anyhow::{Context, Result};
use textwrap::{WordSeparator, WordSplitter};

const WIDTH: usize = 100;

/// Text from a recording must not be able to move the cursor or recolour the terminal.
pub fn plain(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

pub fn paragraph(out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
    let options = textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
    // A path or a `file:line` that is split cannot be clicked or searched for.
    let options = (options.break_words(false).word_separator(WordSeparator::AsciiSpace))
        .word_splitter(WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&plain(text), options))
}

/// Lines stay whole, and keep their tabs.
pub fn code_block(out: &mut dyn Write, indent: &str, code: &str) -> io::Result<()> {
    code.lines().try_for_each(|line| {
        writeln!(out, "{}", format!("{indent}{}", plain_code(line)).trim_end())
    })
}

pub fn plain_code(line: &str) -> String {
    line.split('\t').map(plain).collect::<Vec<_>>().join("\t")
}

/// What the user types to run this program. The npm package's launcher says that it is `npx`.
pub fn program_name() -> &'static str {
    if env::var_os("STILLFRAME_VIA_NPM").is_some() {
        "npx --no-install stillframe"
    } else {
        "stillframe"
    }
}

/// A line on standard error. If that is closed there is nowhere left to say so.
pub fn log(line: &str) {
    writeln!(io::stderr(), "{}", plain(line)).ok();
}

/// Writes to standard output, all of it or with an error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(UntilClosed(io::stdout()));
    write(&mut out).and_then(|()| Ok(out.flush()?)).context("cannot write to standard output")
}

/// A reader such as `head` may leave early. That is no error, and must not change the exit code.
struct UntilClosed(io::Stdout);

fn unless_closed<T>(result: io::Result<T>, closed: T) -> io::Result<T> {
    result.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(closed) } else { Err(error) },
    )
}

impl Write for UntilClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
