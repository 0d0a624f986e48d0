//! The pointer, the wheel and the keys on the screen.

use stillframe_core::geometry::{Rect, Size};
use stillframe_messages::Input;
use stillframe_protocol::Direction;
use wasm_bindgen::JsCast;
use web_sys::{DomRect, Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::{
    browser::{document, fractions},
    model::{
        Model,
        stage::{Camera, Tool},
    },
    store::{drag, update},
};

const SCALES: (f64, f64) = (0.05, 48.0);
const SMALLEST_BOX: u32 = 3;

/// The screen in the viewport at an event's target.
fn screen_area(event: &web_sys::Event) -> Option<DomRect> {
    let viewport = event.target()?.dyn_into::<Element>().ok()?.closest(".viewport").ok()??;
    Some(viewport.first_element_child()?.get_bounding_client_rect())
}

fn pixel(event: &MouseEvent, area: &DomRect, screen: Size) -> (f64, f64) {
    let (x, y) = fractions(event, area);
    ((x * f64::from(screen.width)).round(), (y * f64::from(screen.height)).round())
}

/// `anchor` is a point of the screen, as fractions, that stays where it is.
fn zoom(model: &mut Model, area: &DomRect, factor: f64, anchor: Option<(f64, f64)>) {
    let fitted = Camera {
        scale: area.width() / f64::from(model.stage.scene.screen.width),
        centre: (0.5, 0.5),
    };
    let Camera { scale, centre } = model.stage.camera.unwrap_or(fitted);
    let (wanted, anchor) = ((scale * factor).clamp(SCALES.0, SCALES.1), anchor.unwrap_or(centre));
    let along =
        |centre: f64, anchor: f64| (anchor + (centre - anchor) * scale / wanted).clamp(0.0, 1.0);
    model.stage.camera = Some(Camera {
        scale: wanted,
        centre: (along(centre.0, anchor.0), along(centre.1, anchor.1)),
    });
}

/// To the next power of two, at which pixels are sharp.
pub fn zoom_by(model: &mut Model, factor: f64) {
    if let Ok(Some(screen)) = document().query_selector(".screen") {
        let area = screen.get_bounding_client_rect();
        let scale = area.width() / f64::from(model.stage.scene.screen.width);
        zoom(model, &area, (scale * factor).log2().round().exp2() / scale, None);
        if let Some(camera) = &mut model.stage.camera {
            camera.scale = camera.scale.log2().round().exp2();
        }
    }
}

pub fn wheel(event: &WheelEvent) {
    let Some(area) = screen_area(event) else { return };
    event.prevent_default();
    let (across, down) = (event.delta_x(), event.delta_y());
    update(|model| {
        if !model.is_in_control() || event.ctrl_key() || event.meta_key() {
            return zoom(model, &area, (-down / 300.0).exp2(), Some(fractions(event, &area)));
        }
        let direction = match (across.abs() > down.abs(), across > 0.0, down > 0.0) {
            (true, true, _) => Direction::Right,
            (true, false, _) => Direction::Left,
            (false, _, true) => Direction::Down,
            (false, _, false) => Direction::Up,
        };
        model.send_input(Input::Scroll { direction, amount: across.abs().max(down.abs()).round() });
    });
}

pub fn press(model: &mut Model, event: &PointerEvent, controls: bool) {
    let Some(area) = screen_area(event) else { return };
    let screen = model.stage.scene.screen;
    let (x, y) = pixel(event, &area, screen);
    if let Some(tool) = model.stage.tool {
        return drag(move |model, event, is_last| {
            let to = pixel(event, &area, screen);
            let sketch = Rect::from_edges(
                x.min(to.0) as u32,
                y.min(to.1) as u32,
                x.max(to.0) as u32,
                y.max(to.1) as u32,
            );
            model.stage.sketch = sketch.intersection(screen.bounds());
            let drawn = model
                .stage
                .sketch
                .take_if(|_| is_last)
                .filter(|it| it.width.min(it.height) >= SMALLEST_BOX);
            match (drawn, tool) {
                (None, _) => return,
                (Some(region), Tool::Ignore) => {
                    model.tuning.change(|settings| settings.ignore.push(region))
                }
                (Some(element), Tool::Element) => model.box_element(element),
            }
            model.stage.tool = None;
        });
    }
    let is_on_screen =
        (0.0..f64::from(screen.width)).contains(&x) && (0.0..f64::from(screen.height)).contains(&y);
    if controls && is_on_screen && event.button() != 1 {
        return model.send_input(Input::Click { x, y, right: event.button() == 2 });
    }
    let (Some(camera), from) = (model.stage.camera, fractions(event, &area)) else { return };
    drag(move |model, event, _| {
        let to = fractions(event, &area);
        let centre = (
            (camera.centre.0 + from.0 - to.0).clamp(0.0, 1.0),
            (camera.centre.1 + from.1 - to.1).clamp(0.0, 1.0),
        );
        model.stage.camera = Some(Camera { centre, ..camera });
    });
}

pub fn drag_divider(_: &mut Model, event: PointerEvent) {
    event.stop_propagation();
    if let Some(area) = screen_area(&event) {
        drag(move |model, event, _| {
            model.stage.divider_offset = fractions(event, &area).0.clamp(0.0, 1.0) - 0.5
        });
    }
}

pub fn drag_region(model: &mut Model, event: &PointerEvent, index: usize) {
    event.stop_propagation();
    let (Some(area), Some(&region)) = (screen_area(event), model.tuning.settings.ignore.get(index))
    else {
        return;
    };
    let screen = model.stage.scene.screen;
    let from = pixel(event, &area, screen);
    drag(move |model, event, is_last| {
        let to = pixel(event, &area, screen);
        let moved = |edge: u32, by: f64, room: u32| ((f64::from(edge) + by) as u32).min(room);
        if let Some(dragged) = model.tuning.settings.ignore.get_mut(index) {
            dragged.x = moved(region.x, to.0 - from.0, screen.width.saturating_sub(region.width));
            dragged.y = moved(region.y, to.1 - from.1, screen.height.saturating_sub(region.height));
        }
        if is_last {
            model.tuning.commit();
        }
    });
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
    event.prevent_default();
    let is_shortcut =
        (event.ctrl_key() || event.meta_key()) && !event.get_modifier_state("AltGraph");
    if key.chars().count() == 1 && !is_shortcut {
        return model.send_input(Input::Type(key));
    }
    let held = [("ctrl", is_shortcut), ("alt", event.alt_key()), ("shift", event.shift_key())];
    let mut keys: Vec<String> =
        held.iter().filter(|(_, is_held)| *is_held).map(|(name, _)| name.to_string()).collect();
    keys.push(key.to_lowercase().replace("arrow", ""));
    model.send_input(Input::Press(keys));
}
