//! The fixes and the settings, as code to paste.

use stillframe_core::text::{code::Snippet, command_line};
use web_sys::Element;
use yew::{Html, html};

use crate::{
    browser::element,
    model::{Model, session::ShownSession},
    view::widgets::{code, note, section},
};

pub fn sections(model: &Model, recording: &ShownSession) -> Html {
    let is_playwright = recording.outline.is_playwright;
    let group = |title, needs_waiter: bool| {
        let snippets =
            recording.code.iter().flatten().filter(|(it, _)| it.needs_waiter == needs_waiter);
        let snippets: Vec<_> =
            snippets.map(|(it, crop)| snippet(model, it, crop.as_ref())).collect();
        (!snippets.is_empty()).then(|| section(title, html! {<>{for snippets}</>}))
    };
    let nothing = match &recording.code {
        None => Some("Working out the fixes…"),
        Some(code) => code.is_empty().then_some("No step of these runs needs a fix."),
    };
    html! {
        <div id="code">
            {nothing.filter(|_| is_playwright).map(|text| section("Fixes", note(text)))}
            {group(if is_playwright { "Fixes" } else { "Code that TestDriver takes today" }, false)}
            {group("Code that needs Stillframe's waiter", true)}
        </div>
    }
}

fn snippet(model: &Model, snippet: &Snippet, crop: Option<&String>) -> Html {
    let prove = snippet
        .proof
        .as_ref()
        .map(|it| command_line("npx --no-install stillframe", &it.arguments(), false));
    html! {<>
        <p><b>{&snippet.title}</b></p>
        {crop.map(|crop| html! { <img class="late" src={crop.clone()} alt="What came late" title="What came late" /> })}
        {code(model, &snippet.code)}
        {note(&snippet.note)}
        if let Some(prove) = prove {
            {code(model, &prove)}
            {note("This reruns the test with that request held back. It fails until the fix is in.")}
        }
    </>}
}

/// Scrolls to it once it is there, if that was asked for.
pub fn reveal_code(model: &mut Model) {
    let is_there = model.recording.as_ref().is_some_and(|recording| recording.code.is_some());
    if is_there && std::mem::take(&mut model.reveals_code) {
        element::<Element>("code").inspect(|code| code.scroll_into_view());
    }
}
