//! What each of Playwright's calls is, in a session's words. They are TestDriver's, where it has the
//! same command.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    /// Looks once.
    Read,
    /// Looks once, and may change what it likes.
    Script,
    /// Tries until it holds.
    Assert,
    /// Tries until two screenshots agree, and stands by the last.
    CompareScreenshot,
    /// The runner's alone. It never sees the page, but may repeat calls that do.
    AssertValue {
        polls: bool,
    },
    Sleep,
    Wait,
    Group,
    /// Changes the page, but not as a user would.
    Change,
}

#[derive(Clone)]
pub struct Meaning {
    pub role: Role,
    pub command: String,
    /// The message only finds the element. What is then done with it goes unreported.
    pub is_first_half: bool,
}

fn meaning(role: Role, command: &str) -> Option<Meaning> {
    Some(Meaning { role, command: command.into(), is_first_half: false })
}

/// For a step of the runner.
pub fn of_step(category: &str, title: &str) -> Option<Meaning> {
    match category {
        "test.step" => meaning(Role::Group, "step"),
        "expect" => {
            let polls = words_of_expect(title).any(|word| matches!(word, "poll" | "toPass"));
            meaning(Role::AssertValue { polls }, &matcher(title))
        }
        _ => None,
    }
}

/// For a message to the browser. `title` is its title, or in older versions its API's name.
pub fn of_message(class: &str, method: &str, title: &str, params: &Value) -> Option<Meaning> {
    let name = title.rsplit('.').next().unwrap_or_default().replace(' ', "").to_ascii_lowercase();
    match (class, method) {
        (_, "__waitInfo__" | "waitForEventInfo") => match awaited_event(params) {
            _ if name == "waitforloadstate" => meaning(Role::Wait, "waitForLoadState"),
            Some(_) => meaning(Role::Wait, "waitForEvent"),
            None => meaning(Role::Wait, "waitForNavigation"),
        },
        ("Frame", "waitForSelector") => match after_finding(&name) {
            Some(meaning) => Some(Meaning { is_first_half: true, ..meaning }),
            None => meaning(Role::Wait, "waitFor"),
        },
        ("Frame" | "Page" | "ElementHandle" | "JSHandle", _) => of_page(method, title, params),
        ("Dialog", "accept" | "dismiss") => meaning(Role::Change, method),
        ("APIRequestContext", "fetch") => meaning(Role::Change, "request"),
        ("BrowserContext", _) if method.starts_with("clock") || method == "setOffline" => {
            meaning(Role::Change, method)
        }
        _ => None,
    }
}

pub fn awaited_event(params: &Value) -> Option<&str> {
    params["event"].as_str().or(params["info"]["event"].as_str()).filter(|name| !name.is_empty())
}

fn after_finding(name: &str) -> Option<Meaning> {
    match name {
        "boundingbox" => meaning(Role::Read, "boundingBox"),
        // It scrolls to the element.
        "screenshot" => meaning(Role::Script, "screenshot"),
        "evaluate" | "evaluatehandle" => meaning(Role::Script, "evaluate"),
        "scrollintoview" | "scrollintoviewifneeded" => meaning(Role::Input, "scroll"),
        "selecttext" => meaning(Role::Input, "selectText"),
        _ => None,
    }
}

fn of_page(method: &str, title: &str, params: &Value) -> Option<Meaning> {
    let (role, command) = match method {
        "click" | "mouseClick" => (Role::Input, click(params)),
        "dblclick" => (Role::Input, "doubleClick"),
        "tap" | "touchscreenTap" => (Role::Input, "tap"),
        "hover" | "mouseMove" => (Role::Input, "hover"),
        "mouseWheel" | "scrollIntoViewIfNeeded" => (Role::Input, "scroll"),
        "fill" | "type" | "keyboardType" | "keyboardInsertText" => (Role::Input, "type"),
        "press" | "keyboardPress" => (Role::Input, "pressKeys"),
        "keyboardDown" => (Role::Input, "keyDown"),
        "keyboardUp" => (Role::Input, "keyUp"),
        "mouseDown" | "mouseUp" | "check" | "uncheck" | "selectOption" | "selectText"
        | "setInputFiles" | "dragAndDrop" | "drop" | "dispatchEvent" | "focus" | "blur"
        | "goto" | "reload" | "goBack" | "goForward" => (Role::Input, method),

        "queryCount" => (Role::Read, "count"),
        "querySelector" | "querySelectorAll" => (Role::Read, "query"),
        "evalOnSelectorAll" => (Role::Read, "evaluateAll"),
        "textContent" | "innerText" | "innerHTML" | "inputValue" | "getAttribute" | "isChecked"
        | "isDisabled" | "isEditable" | "isEnabled" | "isHidden" | "isVisible" | "boundingBox"
        | "content" | "title" | "ariaSnapshot" | "ariaSnapshotJSON" | "screenshot" | "pdf" => {
            (Role::Read, method)
        }
        "evalOnSelector" | "evaluateExpression" | "evaluateExpressionHandle" => {
            (Role::Script, "evaluate")
        }

        "expect" => return meaning(Role::Assert, &matcher(title)),
        "expectScreenshot" => (Role::CompareScreenshot, "toHaveScreenshot"),
        "waitForTimeout" => (Role::Sleep, "sleep"),
        "waitForSelector" | "waitForElementState" => (Role::Wait, "waitFor"),
        "waitForFunction" => (Role::Wait, method),
        "setContent" | "setViewportSize" | "emulateMedia" | "addScriptTag" | "addStyleTag" => {
            (Role::Change, method)
        }
        _ => return None,
    };
    // A trial only waits until the input would be possible.
    meaning(if params["trial"] == true { Role::Wait } else { role }, command)
}

fn click(params: &Value) -> &'static str {
    match (params["button"].as_str(), params["clickCount"].as_f64()) {
        (Some("right"), _) => "rightClick",
        (Some("middle"), _) => "middleClick",
        (_, Some(2.0)) => "doubleClick",
        _ => "click",
    }
}

/// Of `Expect "soft not toBe"` or `expect.soft.not.toBe`. A message of the test's own has none.
fn words_of_expect(title: &str) -> impl Iterator<Item = &str> {
    let rest = title.strip_prefix("Expect \"").or(title.strip_prefix("expect."));
    let name = rest.and_then(|rest| rest.split(['(', '"']).next());
    name.unwrap_or_default().split([' ', '.'])
}

fn matcher(title: &str) -> String {
    let is_negated = words_of_expect(title).any(|word| word == "not");
    match words_of_expect(title).find(|word| word.starts_with("to")) {
        Some(name) if is_negated => format!("not.{name}"),
        name => name.unwrap_or("expect").into(),
    }
}
