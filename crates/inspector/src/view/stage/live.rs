//! The keys and the clipboard on a live screen.

use stillframe_messages::Input;
use web_sys::{ClipboardEvent, KeyboardEvent};

use crate::{browser::document, model::Model, store::update};

/// The sandbox has a clipboard of its own, so the text is typed.
pub fn paste(event: &ClipboardEvent) {
    let focused =
        document().active_element().filter(|it| it.matches(".viewport.control") == Ok(true));
    let text = focused.and(event.clipboard_data()).and_then(|it| it.get_data("text/plain").ok());
    if let Some(text) = text.filter(|text| !text.is_empty()) {
        event.prevent_default();
        update(|model| model.send_input(Input::Type(text)));
    }
}

/// Tab is not forwarded, so that the keyboard can leave the screen.
pub fn forward_key(model: &mut Model, event: KeyboardEvent) {
    let key = event.key();
    if matches!(
        &*key,
        "Tab" | "Shift" | "Control" | "Alt" | "Meta" | "AltGraph" | "CapsLock" | "Dead" | "Process"
    ) {
        return;
    }
    let is_shortcut =
        (event.ctrl_key() || event.meta_key()) && !event.get_modifier_state("AltGraph");
    // The browser turns these into a paste.
    if is_shortcut && key.eq_ignore_ascii_case("v") || event.shift_key() && key == "Insert" {
        return;
    }
    event.prevent_default();
    if key.chars().count() == 1 && !is_shortcut {
        return model.send_input(Input::Type(key));
    }
    let held = [("ctrl", is_shortcut), ("alt", event.alt_key()), ("shift", event.shift_key())];
    let mut keys: Vec<String> =
        held.iter().filter(|(_, is_held)| *is_held).map(|(name, _)| name.to_string()).collect();
    keys.push(key.to_lowercase().replace("arrow", ""));
    model.send_input(Input::Press(keys));
}
