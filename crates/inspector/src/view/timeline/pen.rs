//! Draws in time and fractions of the height, on whole device pixels.

use std::f64::consts::TAU;

use js_sys::Array;
use web_sys::{CanvasRenderingContext2d, CssStyleDeclaration};

use super::layout::{Layout, Track};
use crate::model::axis::Axis;

pub struct Pen {
    pub context: CanvasRenderingContext2d,
    pub theme: CssStyleDeclaration,
    pub axis: Axis,
    pub layout: Layout,
    /// In CSS pixels, as all lengths here are.
    pub width: f64,
    pub height: f64,
    pub pixel_ratio: f64,
}

impl Pen {
    /// Far-off times stay within what a canvas can place.
    pub fn x(&self, t: f64) -> f64 {
        (self.axis.x_from_time(t) * self.width).clamp(-1e4, 1e5)
    }

    pub fn y(&self, fraction: f64) -> f64 {
        fraction * self.height
    }

    pub fn top(&self, track: Track) -> f64 {
        self.y(self.layout.top(track))
    }

    pub fn bottom(&self, track: Track) -> f64 {
        self.y(self.layout.bottom(track))
    }

    /// `colour` names a variable of the theme.
    pub fn ink(&self, colour: &str, opacity: f64) {
        let colour = self.theme.get_property_value(&format!("--{colour}")).unwrap_or_default();
        self.context.set_fill_style_str(&colour);
        self.context.set_stroke_style_str(&colour);
        self.context.set_global_alpha(opacity);
    }

    /// From one corner to the other, and never too thin to see.
    pub fn fill(&self, (left, top): (f64, f64), (right, bottom): (f64, f64)) {
        let snap = |length: f64| (length * self.pixel_ratio).round() / self.pixel_ratio;
        let (x, y) = (snap(left.min(right)), snap(top.min(bottom)));
        self.context.fill_rect(
            x,
            y,
            (snap(left.max(right)) - x).max(1.0),
            (snap(top.max(bottom)) - y).max(1.0),
        );
    }

    pub fn rule(&self, y: f64) {
        self.fill((0.0, y), (self.width, y));
    }

    pub fn line(&self, points: &[(f64, f64)], width: f64, is_dashed: bool) {
        let dashes: Array =
            [5.0, 3.0].into_iter().filter(|_| is_dashed).map(wasm_bindgen::JsValue::from).collect();
        self.context.set_line_dash(&dashes).ok();
        self.context.set_line_width(width);
        self.trace(points);
        self.context.stroke();
    }

    pub fn shape(&self, points: &[(f64, f64)]) {
        self.trace(points);
        self.context.fill();
    }

    fn trace(&self, points: &[(f64, f64)]) {
        self.context.begin_path();
        points.iter().for_each(|&(x, y)| self.context.line_to(x, y));
    }

    pub fn dots(&self, centres: &[(f64, f64)], radius: f64) {
        self.context.begin_path();
        for &(x, y) in centres {
            self.context.move_to(x + radius, y);
            self.context.arc(x, y, radius, 0.0, TAU).ok();
        }
        self.context.fill();
    }

    pub fn text(&self, text: &str, x: f64, y: f64) {
        self.context.fill_text(text, x, y).ok();
    }

    /// Cut short with an ellipsis, or left out, where `room` is too little.
    pub fn label(&self, text: &str, x: f64, y: f64, room: f64) {
        if room < 28.0 {
            return;
        }
        let width = self.context.measure_text(text).map_or(0.0, |metrics| metrics.width());
        if width <= room {
            return self.text(text, x, y);
        }
        let kept = (text.chars().count() as f64 * (room - 12.0) / width) as usize;
        self.text(&(text.chars().take(kept).collect::<String>() + "…"), x, y);
    }

    pub fn stripes(&self, (left, top): (f64, f64), (right, bottom): (f64, f64)) {
        const GAP: f64 = 6.0;
        let (left, right, slant) = (left.max(0.0), right.min(self.width), bottom - top);
        self.context.begin_path();
        let mut x = ((left - slant) / GAP).floor() * GAP;
        while x < right {
            let (from, to) = (x.max(left), (x + slant).min(right));
            if from < to {
                self.context.move_to(from, bottom - (from - x));
                self.context.line_to(to, bottom - (to - x));
            }
            x += GAP;
        }
        self.context.set_line_dash(&Array::new()).ok();
        self.context.set_line_width(1.0);
        self.context.stroke();
    }

    /// Draws values as bars from `base`. Each column of pixels keeps its least and its greatest,
    /// so spikes survive zooming out and the cost of drawing follows the width.
    pub fn bars(
        &self,
        base: f64,
        values: &mut dyn Iterator<Item = (f64, f64, f32)>,
        y: &dyn Fn(f64) -> f64,
    ) {
        let mut columns = vec![(f32::INFINITY, f32::NEG_INFINITY); self.width as usize + 1];
        let last = columns.len() as f64;
        for (left, right, value) in values.filter(|(.., value)| !value.is_nan()) {
            let (from, to) =
                (left.clamp(0.0, last) as usize, right.max(left + 1.0).clamp(0.0, last) as usize);
            for (least, greatest) in &mut columns[from..to.max(from)] {
                (*least, *greatest) = (least.min(value), greatest.max(value));
            }
        }
        let (mut x, base) = (0.0, self.y(base));
        for run in columns.chunk_by(|a, b| a == b) {
            let ((least, greatest), right) = (run[0], x + run.len() as f64);
            if least <= greatest {
                let (low, high) = (self.y(y(least.into())), self.y(y(greatest.into())));
                self.fill((x, low.min(high).min(base)), (right, low.max(high).max(base)));
            }
            x = right;
        }
    }
}
