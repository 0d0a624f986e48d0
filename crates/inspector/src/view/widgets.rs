//! Small parts that several views use.

use std::rc::Rc;

use web_sys::{Event, HtmlInputElement, HtmlSelectElement, InputEvent, MouseEvent};
use yew::{Callback, Html, TargetCast, classes, html};

use super::icons::Icon;
use crate::{
    browser::window,
    model::Model,
    store::{act, on},
};

pub type Click = Callback<MouseEvent>;

pub fn button(class: &'static str, icon: Icon, label: &str, onclick: Click) -> Html {
    html! { <button type="button" class={classes!("button", class)} {onclick}>{icon.html()}{label}</button> }
}

pub fn icon_button(icon: Icon, label: &'static str, onclick: Click) -> Html {
    html! {
        <button type="button" class="button quiet square" title={label} aria-label={label} {onclick}>{icon.html()}</button>
    }
}

pub fn toggle(
    icon: Option<Icon>,
    label: &str,
    title: &'static str,
    is_on: bool,
    onclick: Click,
) -> Html {
    html! {
        <button type="button" class="button small" aria-pressed={is_on.to_string()} {title} {onclick}>
            {icon.map(Icon::html)}{label}
        </button>
    }
}

/// `class` is `tabs` or `segments`.
pub fn switch<T: Copy + PartialEq + 'static>(
    class: &'static str,
    label: &'static str,
    choices: &[(T, &'static str)],
    chosen: T,
    choose: fn(&mut Model, T),
) -> Html {
    let choice = |&(value, name): &(T, &'static str)| {
        (name, value == chosen, act(move |model| choose(model, value)))
    };
    button_group(class, label, choices.iter().map(choice).collect())
}

fn button_group(
    class: &'static str,
    label: &'static str,
    choices: Vec<(&'static str, bool, Click)>,
) -> Html {
    let buttons = choices.into_iter().map(|(name, is_chosen, onclick)| {
        html! { <button type="button" aria-pressed={is_chosen.to_string()} {onclick}>{name}</button> }
    });
    html! { <div {class} role="group" aria-label={label}>{for buttons}</div> }
}

/// `choose` gets an index into `options`.
pub fn select(
    label: &'static str,
    options: Vec<String>,
    chosen: usize,
    choose: fn(&mut Model, usize),
) -> Html {
    let onchange = on(move |model, event: Event| {
        let list: HtmlSelectElement = event.target_unchecked_into();
        choose(model, list.selected_index().max(0) as usize);
        // The model may ask before it follows. Until it does, the list shows what is true.
        list.set_selected_index(chosen as i32);
    });
    // An option that the user once picked ignores its attribute, so each choice makes new ones.
    let options = options.into_iter().enumerate().map(|(index, name)| {
        html! { <option key={format!("{chosen} {index}")} selected={index == chosen}>{name}</option> }
    });
    html! { <select aria-label={label} title={label} {onchange}>{for options}</select> }
}

pub struct Slider {
    pub label: &'static str,
    pub meaning: &'static str,
    pub range: (f64, f64),
    pub step: f64,
    pub value: f64,
    pub text: String,
    pub is_changed: bool,
}

pub type Setter = Rc<dyn Fn(&mut Model, f64)>;

impl Slider {
    pub fn html(self, set: Setter) -> Html {
        let oninput = on(move |model, event: InputEvent| {
            set(model, event.target_unchecked_into::<HtmlInputElement>().value_as_number());
        });
        let (min, max) = (self.range.0.to_string(), self.range.1.max(self.value).to_string());
        html! {
            <label class="slider" title={self.meaning}>
                <span>{self.label}</span>
                <span class={if self.is_changed { "changed" } else { "muted" }} aria-hidden="true">{&self.text}</span>
                <input type="range" {min} {max} step={self.step.to_string()} value={self.value.to_string()}
                    aria-valuetext={self.text.clone()} {oninput} onchange={on(|model, _| model.commit())} />
            </label>
        }
    }
}

pub fn section(title: &str, body: Html) -> Html {
    html! { <section class="section"><h3 hidden={title.is_empty()}>{title}</h3>{body}</section> }
}

pub fn note(text: &str) -> Html {
    html! { <p class="note">{text}</p> }
}

pub fn callout(tone: &'static str, icon: Icon, text: &str) -> Html {
    html! { <div class={classes!("callout", tone)}>{icon.html()}<p>{quoted(text)}</p></div> }
}

/// Each is a name, what that means, and its value.
pub fn facts(facts: &[(&'static str, &'static str, String)]) -> Html {
    let facts = facts.iter().map(|(name, meaning, value)| html! { <div title={*meaning}><dt>{*name}</dt><dd>{value}</dd></div> });
    html! { <dl class="facts">{for facts}</dl> }
}

/// A sentence of the core's, with what it puts between backticks as code.
pub fn quoted(text: &str) -> Html {
    let part = |(part, is_code): (&str, bool)| {
        if is_code {
            html! { <code>{part}</code> }
        } else {
            html! {{part}}
        }
    };
    html! {<>{for stillframe_core::text::quoting(text).map(part)}</>}
}

/// A command with the gist of its label. A locator or an address is cut at its start, as its end
/// says the most.
pub fn step_title(command: &str, label: &str) -> Html {
    let gist = stillframe_core::text::gist(label);
    let keeps_end = gist != label || label.contains("://");
    html! {
        <span class="grow step-title" title={label.to_owned()}>
            <span class="muted" hidden={command.is_empty()}>{command}</span>{" "}
            <b class={classes!("clip", keeps_end.then_some("keeps-end"))}><bdi>{gist}</bdi></b>
        </span>
    }
}

pub fn empty(title: &str, advice: &str, actions: Html) -> Html {
    html! { <div class="empty"><strong>{title}</strong><p>{advice}</p><div class="row">{actions}</div></div> }
}

pub fn code(model: &Model, code: &str) -> Html {
    let (text, is_copied) = (code.to_owned(), model.copied.as_deref() == Some(code));
    let copy = act(move |model| {
        // Only a secure page has a clipboard.
        if window().is_secure_context() {
            _ = window().navigator().clipboard().write_text(&text);
            model.copied = Some(text.clone());
        }
    });
    html! {
        <div class="code">
            <pre tabindex="0"><code>{code}</code></pre>
            {if is_copied { icon_button(Icon::CHECK, "Copied", copy) } else { icon_button(Icon::COPY, "Copy the code", copy) }}
        </div>
    }
}
