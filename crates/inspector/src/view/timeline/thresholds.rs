//! The rule's lines on the Diff track, which can be dragged.

use stillframe_core::{settings::Rule, text};
use yew::{Html, html};

use super::layout::Layout;
use crate::model::{Hover, Model};

/// How near, in pixels, a drag must begin.
const REACH: f64 = 8.0;

/// The line for a change, the line for stability, or both in one.
#[derive(Clone, Copy)]
pub struct Line {
    percent: f64,
    is_change: bool,
    is_stable: bool,
}

fn lines(model: &Model) -> Vec<Line> {
    let (rule, sdk) = (model.settings().rule, model.settings().testdriver);
    let line = |percent, is_change, is_stable| Line { percent, is_change, is_stable };
    match (sdk.change_percent, sdk.stable_percent) {
        _ if rule == Rule::Steady || !model.shows_rule() => Vec::new(),
        (change, stable) if change == stable => vec![line(change, true, true)],
        (change, stable) => vec![line(change, true, false), line(stable, false, true)],
    }
}

pub fn draw(model: &Model, layout: &Layout) -> Html {
    let line = |Line { percent, is_change, is_stable }| {
        let name = match (is_change, is_stable) {
            (true, true) => "",
            (true, false) => "changed ",
            (false, _) => "stable ",
        };
        html! {
            <div class="threshold-line" style={format!("top:{}%", layout.y_from_percent(percent) * 100.0)}
                title="Drag up or down to try another threshold">
                <span>{name}{text::percent(percent)}</span>
            </div>
        }
    };
    html! {<>{for lines(model).into_iter().map(line)}</>}
}

pub fn pointed_at(model: &Model, layout: &Layout, at: Hover) -> Option<Line> {
    let distance = |line: &Line| (layout.y_from_percent(line.percent) - at.y).abs() * at.size.1;
    lines(model)
        .into_iter()
        .filter(|line| distance(line) <= REACH)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Line {
    pub fn move_to(self, model: &mut Model, exact: f64) {
        let per_unit = match exact {
            ..0.1 => 1000.0,
            ..1.0 => 100.0,
            _ => 10.0,
        };
        let percent = (exact * per_unit).round() / per_unit;
        model.adjust(|settings| {
            let rule = &mut settings.testdriver;
            rule.change_percent = if self.is_change { percent } else { rule.change_percent };
            rule.stable_percent = if self.is_stable { percent } else { rule.stable_percent };
        });
    }
}
