//! Open, Connect, the list of keys, and the question before work is discarded.

use stillframe_messages::{ConnectionState, Request, Severity, Target};
use web_sys::{
    Event, FormData, HtmlDialogElement, HtmlElement, HtmlFormElement, HtmlInputElement, SubmitEvent,
};
use yew::{Html, TargetCast, html};

use super::{
    icons::Icon,
    keys,
    widgets::{button, callout, note},
};
use crate::{
    browser::{drop::picked, element},
    model::{Dialog, Model},
    store::{act, on},
};

pub fn open_modally() {
    if let Some(dialog) = element::<HtmlDialogElement>("dialog").filter(|dialog| !dialog.open()) {
        dialog.show_modal().ok();
    }
}

pub fn pick(picker: &str) {
    element::<HtmlElement>(picker).inspect(|picker| picker.click());
}

pub fn dialog(model: &Model) -> Html {
    let onchange = on(|model, event: Event| {
        let picker: HtmlInputElement = event.target_unchecked_into();
        model.open_chosen(picker.files().as_ref().map(picked).unwrap_or_default());
        picker.set_value("");
    });
    let dialog = model.dialog.map(|dialog| {
        let (title, body, confirm) = match dialog {
            Dialog::Open => ("Open a recording", open(), Some("Open the address")),
            Dialog::Connect => ("Connect to a live screen", connect(model), Some("Connect")),
            Dialog::Keys => ("Keys", keys::table(), None),
            Dialog::ConfirmClose => ("Close without saving?", unsaved("Closing it"), Some("Close and discard")),
            Dialog::ConfirmPage(_) => ("Change the page without saving?", unsaved("Showing another page"), Some("Change and discard")),
        };
        let is_busy = dialog == Dialog::Connect && model.connection.state == ConnectionState::Connecting;
        let cancel = move |model: &mut Model| {
            model.dialog = None;
            if is_busy {
                model.sources.send(Request::Disconnect);
            }
        };
        html! {
            <dialog id="dialog" key={title} aria-labelledby="dialog-title" oncancel={on(move |model, _| cancel(model))}>
                <form onsubmit={on(submit)}>
                    <h2 id="dialog-title">{title}</h2>
                    {body}
                    <div class="row">
                        <span class="grow muted clip">{is_busy.then_some(&*model.connection.progress)}</span>
                        <button type="button" class="button" onclick={act(cancel)}>
                            {if confirm.is_some() { "Cancel" } else { "Close" }}
                        </button>
                        if let Some(confirm) = confirm {
                            <button class="button primary" disabled={is_busy}>{if is_busy { "Connecting…" } else { confirm }}</button>
                        }
                    </div>
                </form>
            </dialog>
        }
    });
    html! {<>
        <input id="pick-files" type="file" multiple=true hidden=true onchange={onchange.clone()} />
        <input id="pick-folder" type="file" webkitdirectory=true hidden=true {onchange} />
        {dialog}
    </>}
}

fn submit(model: &mut Model, event: SubmitEvent) {
    event.prevent_default();
    let Ok(form) = FormData::new_with_form(&event.target_unchecked_into::<HtmlFormElement>())
    else {
        return;
    };
    let value = |name| form.get(name).as_string().unwrap_or_default();
    let address = value("address").trim().to_owned();
    match model.dialog {
        Some(Dialog::Open) => model.open_link(address),
        Some(Dialog::Connect) => {
            model.connect(Target {
                address,
                secret: value("secret"),
                sandbox: value("sandbox").trim().into(),
            });
        }
        Some(Dialog::ConfirmClose) => model.close(),
        Some(Dialog::ConfirmPage(page)) => model.choose_page(page),
        _ => {}
    }
}

fn field(
    name: &'static str,
    label: &'static str,
    placeholder: &'static str,
    help: &'static str,
) -> Html {
    html! {
        <label class="field">
            {label}
            <input {name} type={if name == "secret" { "password" } else { "text" }} {placeholder}
                required={name == "address"} autocomplete="off" spellcheck="false" />
            <small>{help}</small>
        </label>
    }
}

fn open() -> Html {
    html! {<>
        {note("Stillframe sessions, Playwright traces, Chrome performance traces, videos and screenshots. \
               Open several runs to compare them. You can also drop them anywhere; nothing is uploaded.")}
        <div class="row">
            {button("", Icon::FILE, "Choose files", act(|_| pick("pick-files")))}
            {button("", Icon::FOLDER, "Choose a folder", act(|_| pick("pick-folder")))}
            {button("", Icon::PLAY, "Try the sample", act(Model::open_sample))}
        </div>
        {field("address", "Address of a file", "https://ci.example.com/checkout.zip", "Its server must allow other sites to read it (CORS).")}
    </>}
}

fn connect(model: &Model) -> Html {
    let failure = model.notices.last().filter(|notice| notice.severity == Severity::Error);
    let own = model.sources.own_sandbox.clone().map(|address| {
        let connect = act(move |model| {
            model.connect(Target { address: address.clone(), ..Target::default() })
        });
        html! { <div>{button("", Icon::PLUG, "Use this server's sandbox", connect)}</div> }
    });
    html! {<>
        {field("address", "Address", "ws://127.0.0.1:7845/api/sandbox?token=…",
            "TestDriver's “Live test execution” link, a noVNC page, or the WebSocket of a sandbox or of websockify.")}
        {field("secret", "API key, token or password", "If it needs one", "It stays in memory, and is sent to that address alone.")}
        {field("sandbox", "Sandbox id or IP", "If the address serves several", "Not needed for VNC.")}
        {own}
        {failure.map(|failure| html! { <div role="alert">{callout("bad", Icon::ALERT, &failure.message)}</div> })}
    </>}
}

fn unsaved(doing: &str) -> Html {
    html! {<>
        <p>{"This session holds frames or steps that are in no file. "}{doing}{" deletes them."}</p>
        <div>{button("", Icon::SAVE, "Save it first", act(|model| {
            model.dialog = None;
            model.save();
        }))}</div>
    </>}
}
