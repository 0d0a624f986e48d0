//! The pointer and the wheel on the screen.

use stillframe_core::geometry::{Rect, Size};
use stillframe_messages::{Input, Scene};
use stillframe_protocol::{Direction, Point};
use web_sys::{DomRect, MouseEvent, PointerEvent, WheelEvent};

use crate::{
    browser::{around, document, fractions},
    model::{
        Model,
        stage::{Camera, Tool, View},
    },
    store::{drag, update},
};

const SMALLEST_BOX: u32 = 3;

/// The screen in the viewport at an event's target.
fn screen_area(event: &web_sys::Event) -> Option<DomRect> {
    Some(around(event, ".viewport")?.first_element_child()?.get_bounding_client_rect())
}

fn pixel(event: &MouseEvent, area: &DomRect, screen: Size) -> (f64, f64) {
    let (x, y) = fractions(event, area);
    ((x * f64::from(screen.width)).round(), (y * f64::from(screen.height)).round())
}

fn on_screen(event: &MouseEvent, area: &DomRect, screen: Size) -> Option<Point> {
    let (x, y) = pixel(event, area, screen);
    let is_within = |at, length: u32| (0.0..f64::from(length)).contains(&at);
    (is_within(x, screen.width) && is_within(y, screen.height)).then_some(Point { x, y })
}

/// `anchor` is a point of the screen, as fractions, that stays where it is.
fn zoom(model: &mut Model, area: &DomRect, factor: f64, anchor: Option<(f64, f64)>) {
    let fitted = Camera {
        scale: area.width() / f64::from(model.stage.scene.screen.width),
        centre: (0.5, 0.5),
    };
    let Camera { scale, centre } = model.place.camera.unwrap_or(fitted);
    let (wanted, anchor) =
        ((scale * factor).clamp(Camera::SCALES.0, Camera::SCALES.1), anchor.unwrap_or(centre));
    let along =
        |centre: f64, anchor: f64| (anchor + (centre - anchor) * scale / wanted).clamp(0.0, 1.0);
    model.place.camera = Some(Camera {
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
        if let Some(camera) = &mut model.place.camera {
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
        if let Some(at) = on_screen(event, &area, model.stage.scene.screen) {
            model.send_input(Input::Scroll {
                at,
                direction,
                amount: across.abs().max(down.abs()).round(),
            });
        }
    });
}

pub fn press(model: &mut Model, event: &PointerEvent, is_current: bool) {
    let Some(area) = screen_area(event) else { return };
    let screen = model.stage.scene.screen;
    let (x, y) = pixel(event, &area, screen);
    if let Some(tool) = model.stage.tool {
        let is_covered = model.view() == View::Slider
            && fractions(event, &area).0 < 0.5 + model.place.divider_offset;
        let Scene { earlier, current, shows_earlier, .. } = model.stage.scene.clone();
        let is_earlier = shows_earlier && (!is_current || is_covered);
        let picture = earlier.filter(|_| is_earlier).or(current);
        model.stage.is_sketch_on_earlier = !is_current;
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
                (Some(region), Tool::Ignore) => model.tune(|settings| settings.ignore.push(region)),
                (element, Tool::Element) => picture
                    .clone()
                    .into_iter()
                    .for_each(|cached| model.start_trial(cached, element)),
            }
            model.stage.tool = None;
        });
    }
    let controls = is_current && model.is_in_control() && event.button() != 1;
    if let Some(at) = on_screen(event, &area, screen).filter(|_| controls) {
        let click = if event.button() == 2 { Input::RightClick } else { Input::Click };
        return model.send_input(click(at));
    }
    let (Some(camera), from) = (model.place.camera, fractions(event, &area)) else { return };
    drag(move |model, event, _| {
        let to = fractions(event, &area);
        let centre = (
            (camera.centre.0 + from.0 - to.0).clamp(0.0, 1.0),
            (camera.centre.1 + from.1 - to.1).clamp(0.0, 1.0),
        );
        model.place.camera = Some(Camera { centre, ..camera });
    });
}

pub fn drag_divider(_: &mut Model, event: PointerEvent) {
    event.stop_propagation();
    if let Some(area) = screen_area(&event) {
        drag(move |model, event, _| {
            model.place.divider_offset = fractions(event, &area).0.clamp(0.0, 1.0) - 0.5
        });
    }
}

pub fn drag_region(model: &mut Model, event: &PointerEvent, index: usize) {
    event.stop_propagation();
    let (Some(area), Some(&region)) = (screen_area(event), model.settings().ignore.get(index))
    else {
        return;
    };
    let screen = model.stage.scene.screen;
    let from = pixel(event, &area, screen);
    drag(move |model, event, is_last| {
        let to = pixel(event, &area, screen);
        let moved = |edge: u32, by: f64, room: u32| ((f64::from(edge) + by) as u32).min(room);
        let x = moved(region.x, to.0 - from.0, screen.width.saturating_sub(region.width));
        let y = moved(region.y, to.1 - from.1, screen.height.saturating_sub(region.height));
        model.adjust(|settings| {
            settings.ignore.get_mut(index).into_iter().for_each(|it| *it = Rect { x, y, ..region })
        });
        if is_last {
            model.commit();
        }
    });
}
