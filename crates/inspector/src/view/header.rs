//! The top bar: which session, what is going on, and the ways in and out.

use stillframe_core::text::count;
use stillframe_messages::{ConnectionState, Request, Task};
use yew::{Html, html};

use super::{
    icons::Icon,
    marks::Mark,
    widgets::{Click, button, icon_button, select, toggle},
};
use crate::{
    model::{Dialog, Model},
    store::act,
};

pub fn header(model: &Model) -> Html {
    let show = |dialog| {
        act(move |model| {
            model.dialog = Some(dialog);
            model.notices.clear();
        })
    };
    html! {
        <header class="header">
            <h1 aria-label="Stillframe"><img src="icon.svg" alt="" width="22" height="22" /><span class="if-wide">{"Stillframe"}</span></h1>
            {session(model)}
            <div class="row status" role="status">{connection(model)}{running_test(model)}</div>
            <div class="row progress">{progress(model)}</div>
            {tool(Icon::FOLDER, "Open", true, show(Dialog::Open))}
            if model.connection.state == ConnectionState::Off {
                {tool(Icon::PLUG, "Connect", true, show(Dialog::Connect))}
            } else {
                {tool(Icon::PLUG, "Disconnect", true, act(|model| model.sources.send(Request::Disconnect)))}
            }
            {tool(Icon::SAVE, "Save", model.recording.is_some() && !model.place.is_on_suite, act(Model::save))}
            {icon_button(Icon::QUESTION, "Keys", show(Dialog::Keys))}
        </header>
    }
}

/// A narrow window shows only its icon.
fn tool(icon: Icon, label: &'static str, is_enabled: bool, onclick: Click) -> Html {
    html! {
        <button class="button" disabled={!is_enabled} title={label} aria-label={label} {onclick}>
            {icon.html()}<span class="if-wide">{label}</span>
        </button>
    }
}

fn session(model: &Model) -> Html {
    let Some(shown) = model.library.iter().position(|listing| Some(&listing.key) == model.key())
    else {
        return html! {};
    };
    let suite = (model.suite.runs() > 1 || model.place.is_on_suite).then(|| {
        let turn = act(|model| model.place.is_on_suite ^= true);
        toggle(Some(Icon::GRID), "Suite", "All open runs, by test", model.place.is_on_suite, turn)
    });
    if model.place.is_on_suite {
        return html! { <div class="row sessions">{suite}</div> };
    }
    let titles = model.library.iter().map(|listing| model.suite.title(listing)).collect();
    let pages = model.recording.iter().flat_map(|recording| &recording.outline.pages);
    let page_titles =
        pages.clone().map(|page| format!("{} ({})", page.label, count(page.frames, "frame")));
    let outcome = model.library[shown].passed.map(|passed| Mark {
        word: if passed { "test passed" } else { "test failed" },
        ..Mark::of_outcome(passed)
    });
    html! {
        <div class="row sessions">
            {suite}
            {select("Session", titles, shown, |model, index| model.show_session(model.library[index].key.clone()))}
            if let Some(page) = pages.clone().position(|page| page.shown) {
                {select("Page", page_titles.collect(), page, Model::choose_page)}
            }
            {icon_button(Icon::CROSS, "Close this session", act(Model::close))}
            <span class="row if-wide">{outcome.map(Mark::badge)}</span>
        </div>
    }
}

/// The way to a test that is running out of sight.
fn running_test(model: &Model) -> Option<Html> {
    let test = model.library.iter().rfind(|it| it.streaming && Some(&it.key) != model.key())?;
    let key = test.key.clone();
    Some(button(
        "small",
        Icon::FORWARD,
        "Watch the test",
        act(move |model| model.show_session(key.clone())),
    ))
}

fn connection(model: &Model) -> Html {
    let connection = &model.connection;
    let (tone, word, meaning) = match connection.state {
        ConnectionState::Off if model.is_growing() => {
            ("good", "Live", "A running test is streaming its session here")
        }
        ConnectionState::Off => return html! {},
        ConnectionState::Connecting => ("info", "Connecting", "Waiting for the first frame"),
        ConnectionState::Live => ("good", "Live", "The screen is being recorded"),
        ConnectionState::Reconnecting => {
            ("warn", "Reconnecting", "The connection dropped. What was recorded is kept")
        }
    };
    let elsewhere = connection.session.clone().filter(|key| Some(key) != model.key());
    html! {<>
        {Mark { tone, icon: Icon::DOT, word, meaning }.badge()}
        <span class="muted clip">{&connection.progress}</span>
        if let Some(key) = elsewhere.filter(|_| connection.state == ConnectionState::Live) {
            {button("small", Icon::FORWARD, "Live screen", act(move |model| model.show_session(key.clone())))}
        }
    </>}
}

fn progress(model: &Model) -> Html {
    if model.is_analysis_stopped
        && model.progress.as_ref().is_none_or(|it| it.task != Task::Opening)
    {
        return button(
            "small",
            Icon::PLAY,
            "Resume the analysis",
            act(|model| model.is_analysis_stopped = false),
        );
    }
    let Some(progress) = &model.progress else { return html! {} };
    let is_opening = progress.task == Task::Opening;
    let label = match progress.task {
        Task::Opening => "Opening".into(),
        Task::Analysing if progress.behind > 0.0 => {
            format!("Analysis is {:.0} s behind; nothing is lost", progress.behind / 1000.0)
        }
        Task::Analysing => "Analysing".into(),
        Task::RunningJob => "Trying every step".into(),
    };
    let cancel = act(move |model| match is_opening {
        true => model.sources.send(Request::CancelImport),
        false => model.is_analysis_stopped = true,
    });
    html! {<>
        <span class="muted clip if-wide">{&label}</span>
        <progress aria-label={label.clone()} value={progress.done.to_string()} />
        {icon_button(Icon::CROSS, "Cancel", cancel)}
    </>}
}
