//! The inspector's view of the browser.

pub mod drop;
pub mod launch;
pub mod picture;
pub mod tabs;
pub mod worker;

use gloo_timers::callback::Timeout;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{
    Blob, Document, DomRect, Element, HtmlAnchorElement, MouseEvent, Storage, Url, Window,
};

pub fn window() -> Window {
    web_sys::window().unwrap_throw()
}

pub fn document() -> Document {
    window().document().unwrap_throw()
}

/// What all tabs of this host and port share.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

/// The element that matches `selector` at or around an event's target.
pub fn around(event: &web_sys::Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn element<T: JsCast>(id: &str) -> Option<T> {
    document().get_element_by_id(id).map(JsCast::unchecked_into)
}

pub fn box_around(event: &web_sys::Event, selector: &str) -> Option<DomRect> {
    Some(around(event, selector)?.get_bounding_client_rect())
}

/// Where the pointer is, as fractions of a box.
pub fn fractions(event: &MouseEvent, area: &DomRect) -> (f64, f64) {
    let (x, y) = (f64::from(event.client_x()), f64::from(event.client_y()));
    ((x - area.left()) / area.width(), (y - area.top()) / area.height())
}

pub fn download(blob: &Blob, name: &str) {
    let Ok(address) = Url::create_object_url_with_blob(blob) else { return };
    let link: HtmlAnchorElement = document().create_element("a").unwrap_throw().unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    // The browser needs the address until the download has begun.
    Timeout::new(60_000, move || _ = Url::revoke_object_url(&address)).forget();
}
