//! Turns a race's remedy into edits of the test's own files.

use std::rc::Rc;

use stillframe_core::{
    races::{Race, Remedy},
    text::code::playwright::{Around, SETTLE_IMPORT, around_action, assertion, name_for},
};

use super::{
    files::{File, Files},
    outline::{Call, Outline, Place},
};

#[derive(Clone)]
pub struct Edit {
    pub file: Rc<File>,
    pub place: Place,
    /// Its lines end in `\n`, whatever the file's do.
    pub text: String,
    pub part: Part,
}

/// Edits at one place go in this order, and two of one part there clash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Import,
    AfterLine,
    BeforeLine,
    WithinLine,
}

pub struct Mender<'a> {
    pub files: &'a Files,
    pub race: &'a Race,
}

/// A statement that has its lines to itself.
struct Line {
    file: Rc<File>,
    statement: Place,
    lines: Place,
    is_expression: bool,
}

impl Line {
    fn around((file, at): (Rc<File>, usize)) -> Option<Self> {
        let statement = file.outline.statements_around(at).next_back()?;
        let (lines, is_expression) =
            (file.outline.lines_of(&statement.place)?, statement.is_expression);
        Some(Self { statement: statement.place.clone(), lines, is_expression, file })
    }

    fn indented(&self, lines: &[String]) -> String {
        let indent = &self.file.outline.text[self.lines.start..self.statement.start];
        lines.iter().map(|line| format!("{indent}{line}\n")).collect()
    }

    fn edit(&self, part: Part, place: Place, text: String) -> Edit {
        Edit { file: self.file.clone(), place, text, part }
    }

    fn precede(&self, lines: &[String]) -> Edit {
        self.edit(Part::BeforeLine, self.lines.start..self.lines.start, self.indented(lines))
    }
}

fn call_at(outline: &Outline, name_at: usize) -> Option<&Call> {
    outline.calls.iter().find(|call| call.name_at == name_at)
}

fn declares(outline: &Outline, name: &str, within: &Place) -> bool {
    outline.declared.iter().any(|it| within.contains(&it.start) && outline.at(it) == name)
}

impl Mender<'_> {
    /// With the first remedy that fits the source. `is_taken` is asked about each new name.
    pub fn edits(&self, is_taken: &dyn Fn(&str) -> bool) -> Option<(&Remedy, Vec<Edit>)> {
        // These two show that the source is still what was recorded.
        self.files.call_of(&self.race.action)?;
        self.files.call_of(&self.race.reader)?;
        let edits_for = |remedy: &Remedy| match remedy {
            Remedy::Poll { check, .. } => self.poll(check),
            Remedy::Expect { found, .. } => self.expect(*found),
            Remedy::Longer(_) => self.longer(),
            _ => self.around_action(remedy, is_taken),
        };
        let (remedy, mut edits) =
            self.race.fix.remedies.iter().find_map(|it| Some((it, edits_for(it)?)))?;
        edits
            .extend(self.sleep().map(|(sleep, _)| {
                sleep.edit(Part::WithinLine, sleep.lines.clone(), String::new())
            }));
        Some((remedy, edits))
    }

    /// With how it names the page.
    fn sleep(&self) -> Option<(Line, String)> {
        self.race.fix.sleep.as_ref()?;
        let (file, at) = self.files.call_of(self.race.sleep.as_ref()?)?;
        let call = call_at(&file.outline, at)?;
        let page = file.outline.at(call.receiver.as_ref()?).to_owned();
        let line = Line::around((file.clone(), at))?;
        let is_all_it_does = file
            .outline
            .awaits
            .iter()
            .any(|(all, awaited)| *awaited == call.place && all.start == line.statement.start);
        is_all_it_does.then_some((line, page))
    }

    /// `expect(await read).toBe(1)` polls in place. Where the read is kept in a constant, a poll
    /// with the same matcher goes before it.
    fn poll(&self, check: &str) -> Option<Vec<Edit>> {
        let (file, read_at) = self.files.call_of(&self.race.reader)?;
        let (check_file, matcher_at) =
            self.files.with_call(check, |call| call.name.starts_with("to"))?;
        let outline = &file.outline;
        let (read, matcher) = (
            call_at(outline, read_at)?,
            call_at(outline, matcher_at).filter(|_| Rc::ptr_eq(&file, &check_file))?,
        );
        let expect = outline
            .calls
            .iter()
            .find(|it| it.name == "expect" && it.place.start == matcher.place.start)?;
        let [actual] = &expect.arguments[..] else { return None };
        let (awaited, _) = outline.awaits.iter().find(|(_, awaited)| *awaited == read.place)?;
        let options = format!("{{ timeout: {} }}", self.race.fix.timeout_ms);
        let (line, tail) =
            (Line::around((file.clone(), read_at))?, expect.place.end..matcher.place.end);
        if matcher.name == "toMatchSnapshot" {
            return None;
        }
        if actual.contains(&read_at) {
            let read = if actual == awaited {
                format!("() => {}", outline.at(&read.place))
            } else {
                format!("async () => {}", outline.at(actual))
            };
            let polled = format!("await expect.poll({read}, {options})");
            return (line.statement.start == expect.place.start)
                .then(|| vec![line.edit(Part::WithinLine, expect.place.clone(), polled)]);
        }
        let declaration = outline.text[line.statement.start..awaited.start].split_whitespace();
        let is_kept = declaration.skip(1).eq([outline.at(actual), "="])
            && outline.text[awaited.end..line.statement.end].trim_matches(';').is_empty();
        let since = line.statement.start..matcher.place.start;
        let needs_later = outline
            .used
            .iter()
            .any(|it| tail.contains(&it.start) && declares(outline, outline.at(it), &since));
        let polled = format!(
            "await expect.poll(() => {}, {options}){};",
            outline.at(&read.place),
            outline.at(&tail)
        );
        (is_kept && !needs_later).then(|| vec![line.precede(&[polled])])
    }

    fn expect(&self, found: u32) -> Option<Vec<Edit>> {
        let (file, at) = self.files.call_of(&self.race.reader)?;
        let (outline, line) = (&file.outline, Line::around((file.clone(), at))?);
        // `page.isVisible(selector)` has no locator to assert on.
        let read = call_at(outline, at).filter(|call| call.arguments.is_empty())?;
        let code = assertion(self.race, outline.at(read.receiver.as_ref()?), found)?;
        declares(outline, "expect", &(0..line.lines.start)).then(|| vec![line.precede(&[code])])
    }

    fn longer(&self) -> Option<Vec<Edit>> {
        let (file, at) = self.files.call_of(&self.race.reader)?;
        let call = call_at(&file.outline, at)?;
        let is_poll = |it: &&Call| it.name == "poll" && it.place.start == call.place.start;
        let call = file.outline.calls.iter().find(is_poll).unwrap_or(call);
        let timeout = format!("timeout: {}", self.race.fix.timeout_ms);
        let (place, text) = match (&call.options, call.arguments.last()) {
            (Some((_, Some(old))), _) => (old.clone(), timeout),
            (Some((object, None)), _) => {
                (object.start + 1..object.start + 1, format!(" {timeout},"))
            }
            (None, Some(last)) => (last.end..last.end, format!(", {{ {timeout} }}")),
            (None, None) => (call.place.end - 1..call.place.end - 1, format!("{{ {timeout} }}")),
        };
        Some(vec![Edit { file: file.clone(), place, text, part: Part::WithinLine }])
    }

    fn around_action(&self, remedy: &Remedy, is_taken: &dyn Fn(&str) -> bool) -> Option<Vec<Edit>> {
        let (race, location) = (self.race, self.race.fix.action.as_ref()?);
        let line = Line::around(match race.action.id.location.as_ref() == Some(location) {
            true => self.files.call_of(&race.action)?,
            false => self.files.with_call(location, |_| true)?,
        })?;
        let outline = &line.file.outline;
        let page = self.page_at(&line)?;
        let numbered = (2..).map(|number| format!("{}{number}", name_for(remedy)));
        let is_free = |name: &String| {
            !is_taken(name)
                && !outline.used.iter().chain(&outline.declared).any(|it| outline.at(it) == name)
        };
        let name = [name_for(remedy).to_owned()].into_iter().chain(numbered).find(is_free)?;
        let Around { before, after, wraps } = around_action(race, remedy, &page, &name)?;
        // What follows a `return` never runs.
        if outline.at(&line.statement).starts_with("return") || wraps && !line.is_expression {
            return None;
        }
        let (start, end) = (line.lines.start, line.lines.end);
        let mut edits = vec![
            line.precede(&before),
            line.edit(Part::AfterLine, end..end, line.indented(&after)),
        ];
        if wraps {
            // Spaces added within a template would change its text.
            let own = outline.at(&line.lines);
            let later = own.trim_end().match_indices('\n').map(|(at, _)| start + at + 1);
            let starts = [start].into_iter().chain(later.filter(|_| !own.contains('`')));
            edits.extend(starts.map(|at| line.edit(Part::WithinLine, at..at, "  ".into())));
            edits.extend(import_settle(&line));
        }
        Some(edits)
    }

    /// As the sleep beside it does, else as the test or class around it does.
    fn page_at(&self, line: &Line) -> Option<String> {
        let outline = &line.file.outline;
        let top = &outline.statements_around(line.statement.start).next()?.place;
        let in_scope = || match outline.at(top).contains("this.page") {
            true => Some("this.page".into()),
            false => {
                declares(outline, "page", &(top.start..line.statement.start)).then(|| "page".into())
            }
        };
        self.sleep()
            .filter(|(sleep, _)| Rc::ptr_eq(&sleep.file, &line.file))
            .map(|(_, page)| page)
            .or_else(in_scope)
    }
}

/// Beside the file's first import, and in its manner.
fn import_settle(line: &Line) -> Option<Edit> {
    let outline = &line.file.outline;
    let first = &outline.statements.first()?.place;
    let import = match outline.at(first).contains("require(") {
        true => "const { settle } = require(\"stillframe/playwright\");",
        false => SETTLE_IMPORT,
    };
    (!declares(outline, "settle", &(0..outline.text.len())))
        .then(|| line.edit(Part::Import, first.start..first.start, format!("{import}\n")))
}
