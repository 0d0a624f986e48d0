//! Draws the tracks, when anything on them has changed.

use std::cell::RefCell;

use wasm_bindgen::JsCast;
use web_sys::HtmlCanvasElement;

use super::{calls, charts, layout::Layout, pen::Pen, requests, waits};
use crate::{
    browser::{element, window},
    model::Model,
};

thread_local! {
    /// The canvas, and all that its last drawing depended on. The playhead is not part of it.
    static DRAWN: RefCell<Option<(HtmlCanvasElement, String)>> = const { RefCell::new(None) };
}

pub fn forget_drawing() {
    DRAWN.take();
}

pub fn draw(model: &mut Model) {
    let (Some(canvas), Some(recording)) =
        (element::<HtmlCanvasElement>("tracks"), &model.recording)
    else {
        return;
    };
    let (width, height, pixel_ratio) =
        (canvas.client_width(), canvas.client_height(), window().device_pixel_ratio());
    let (rule, layout) = (&model.settings().testdriver, Layout::of(model, recording));
    let state = format!(
        "{:?}",
        (
            (width, height, pixel_ratio, model.axis(), layout),
            (
                model.visits,
                &recording.key,
                recording.revision,
                model.place.selection,
                model.place.poll,
                model.connection.is_waiting
            ),
            (rule.stable_z, rule.network_z, model.place.thresholds, &model.place.compared),
        )
    );
    let drawn = Some((canvas.clone(), state));
    if DRAWN.replace(drawn.clone()) == drawn {
        return;
    }
    let (Ok(Some(context)), Ok(Some(theme))) =
        (canvas.get_context("2d"), window().get_computed_style(&canvas))
    else {
        return;
    };
    let (width, height) = (f64::from(width), f64::from(height));
    let pen = Pen {
        context: context.unchecked_into(),
        theme,
        axis: model.axis(),
        layout,
        width,
        height,
        pixel_ratio,
    };
    let size = ((width * pixel_ratio) as u32, (height * pixel_ratio) as u32);
    if (canvas.width(), canvas.height()) != size {
        canvas.set_width(size.0);
        canvas.set_height(size.1);
        pen.context.scale(pixel_ratio, pixel_ratio).ok();
        pen.context.set_font(&format!(
            "500 10.5px {}",
            pen.theme.get_property_value("--sans").unwrap_or_default()
        ));
        pen.context.set_text_baseline("middle");
    }
    pen.context.clear_rect(0.0, 0.0, width, height);
    waits::selection(&pen, model, recording);
    charts::grid(&pen, model);
    let filmstrip = charts::filmstrip(&pen, recording);
    charts::flaws(&pen, recording);
    model
        .comparison()
        .iter()
        .for_each(|comparison| charts::measurements(&pen, &comparison.overlay, true));
    charts::measurements(&pen, recording.tracks(), false);
    requests::draw(&pen, model, recording);
    calls::draw(&pen, model, recording);
    waits::draw(&pen, model, recording);
    if let Some(recording) = &mut model.recording {
        recording.filmstrip = filmstrip;
    }
}
