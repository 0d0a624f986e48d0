//! The top bar: which session, what is going on, and the ways in and out.

use js_sys::Date;
use stillframe_core::text::count;
use stillframe_messages::{ConnectionState, Listing, Request, Task};
use yew::{Html, html};

use super::{
    icons::Icon,
    widgets::{Mark, button, icon_button, select},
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
            <h1><img src="icon.svg" alt="" width="22" height="22" />{"Stillframe"}</h1>
            {session(model)}
            <div class="row grow" role="status">{connection(model)}</div>
            <div class="row">{progress(model)}</div>
            {button("", Icon::FOLDER, "Open", show(Dialog::Open))}
            if model.connection.state == ConnectionState::Off {
                {button("", Icon::PLUG, "Connect", show(Dialog::Connect))}
            } else {
                {button("", Icon::PLUG, "Disconnect", act(|model| model.sources.send(Request::Disconnect)))}
            }
            <button class="button" disabled={model.recording.is_none()} onclick={act(Model::save)}
                title="Download this session as a zip">{Icon::SAVE.html()}{"Save"}</button>
            {icon_button(Icon::QUESTION, "Keys", show(Dialog::Keys))}
        </header>
    }
}

/// Runs of one test share a name, so they are told apart by their start or their file.
pub fn session_title(model: &Model, listing: &Listing) -> String {
    let has_namesake =
        model.library.iter().any(|other| other.name == listing.name && other.key != listing.key);
    let mut title = listing.name.clone();
    if has_namesake {
        let started = listing.started_at.as_deref().map(|time| Date::new(&time.into()));
        let is_file = listing.key.contains(['.', '/']);
        let which =
            started.filter(|_| !is_file).map(|date| date.to_locale_time_string("default").into());
        title += &format!(" · {}", which.unwrap_or_else(|| listing.key.clone()));
    }
    title
}

fn session(model: &Model) -> Html {
    let Some(shown) = model.library.iter().position(|listing| Some(&listing.key) == model.key())
    else {
        return html! {};
    };
    let titles = model.library.iter().map(|listing| session_title(model, listing)).collect();
    let pages = model.recording.iter().flat_map(|recording| &recording.outline.pages);
    let page_titles =
        pages.clone().map(|page| format!("{} ({})", page.label, count(page.frames, "frame")));
    let result = model.library[shown].passed.map(|passed| match passed {
        true => Mark {
            tone: "good",
            icon: Icon::CHECK,
            word: "test passed",
            meaning: "This run of the test passed",
        },
        false => Mark {
            tone: "bad",
            icon: Icon::CROSS,
            word: "test failed",
            meaning: "This run of the test failed",
        },
    });
    html! {
        <div class="row">
            {select("Session", titles, shown, |model, index| model.show_session(model.library[index].key.clone()))}
            if let Some(page) = pages.clone().position(|page| page.shown) {
                {select("Page", page_titles.collect(), page, Model::choose_page)}
            }
            {icon_button(Icon::CROSS, "Close this session", act(Model::close))}
            {result.map(Mark::badge)}
        </div>
    }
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
            {button("small", Icon::FORWARD, "Show the live screen", act(move |model| model.show_session(key.clone())))}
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
        <span class="muted clip">{&label}</span>
        <progress aria-label={label.clone()} value={progress.done.to_string()} />
        {icon_button(Icon::CROSS, "Cancel", cancel)}
    </>}
}
