//! The reasons not to trust a hit.

use serde::{Deserialize, Serialize};

use super::{
    appearance::Look,
    judge::score_text,
    measure::{Candidate, rival_peaks},
};
use crate::{
    geometry::Rect,
    pixels::{Changes, Image, Match, Region, ScoreMap},
};

/// A crop with less contrast than this shows nothing.
const LEAST_CONTRAST: f32 = 6.0;
/// What tells look-alikes apart is taken to lie in the same rows, or within this many pixels.
const CONTEXT: u32 = 300;
/// The tallest box that is taken for one line of text.
const TALLEST_LINE: u32 = 64;
/// A box around text may be this much too large on each side.
const MARGIN: u32 = 7;
/// The change of level that sets ink apart from its background.
const INK: u8 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RiskKind {
    /// The match has another label or icon, or is partly covered.
    ContentChanged,
    /// The match has other colours: it may be disabled, selected or dimmed.
    Recolored,
    /// Other places look the same, and the screen around the element changed.
    LookAlikes,
    /// The crop shows nothing, so it matches anywhere.
    Featureless,
    /// The element moved, and something else passes for it at the cached place.
    Displaced,
    /// The match is at another scale.
    Rescaled,
    /// The answer is reused although part of the screen changed.
    ScreenChanged,
}

impl RiskKind {
    /// As it is serialised.
    pub fn name(self) -> &'static str {
        match self {
            Self::ContentChanged => "content-changed",
            Self::Recolored => "recolored",
            Self::LookAlikes => "look-alikes",
            Self::Featureless => "featureless",
            Self::Displaced => "displaced",
            Self::Rescaled => "rescaled",
            Self::ScreenChanged => "screen-changed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    pub kind: RiskKind,
    pub message: String,
    /// What to look at on the current screen.
    pub regions: Vec<Rect>,
}

pub(super) fn is_same_place(a: Rect, b: Rect) -> bool {
    a.intersection(b).is_some_and(|shared| shared.area() * 2 > a.area())
}

/// `changed` has the largest region first.
pub(super) fn of_screen(changed: &[Region], most_boxes: usize) -> Option<Risk> {
    let largest = changed.first()?.bounds;
    let place = format!("{} pixels at {},{}", largest.size(), largest.x, largest.y);
    let what = match changed.len() {
        1 => format!("an area of {place} changed"),
        count => format!("{count} areas changed, the largest of {place}"),
    };
    Some(Risk {
        kind: RiskKind::ScreenChanged,
        message: format!(
            "The cached answer is reused although {what}. Check that the answer does not depend on it."
        ),
        regions: changed.iter().take(most_boxes).map(|region| region.bounds).collect(),
    })
}

pub(super) struct Evidence<'a> {
    pub cached: &'a Image,
    pub current: &'a Image,
    /// The visible changes between the two.
    pub changes: &'a Changes,
    /// The element's box on the cached screen, and its pixels.
    pub rect: Rect,
    pub crop: &'a Image,
}

impl Evidence<'_> {
    /// For a hit at the cached place, where another scores better.
    pub fn risks_at_box(&self, at_box: &Candidate, best: &Candidate, peaks: &[Match]) -> Vec<Risk> {
        // After a move of a pixel or two, a click at the cached place still lands on the element.
        if is_same_place(at_box.rect, best.rect) {
            return self.risks_at(best, peaks);
        }
        let mut risks = self.risks_at(at_box, peaks);
        let look = Look::of(self.crop);
        let is_like = |rect| look.is_like(&Look::of(&part(self.current, rect)));
        if is_like(best.rect) && !is_like(at_box.rect) {
            let message = format!(
                "The element is now at {},{}, where it scores {}. Something else still scores {} at the cached place, and gets the hit.",
                best.rect.x,
                best.rect.y,
                score_text(best.score),
                score_text(at_box.score),
            );
            risks.insert(0, Risk { kind: RiskKind::Displaced, message, regions: vec![best.rect] });
        }
        risks
    }

    /// `peaks` are the places that score well on the current screen.
    pub fn risks_at(&self, hit: &Candidate, peaks: &[Match]) -> Vec<Risk> {
        let risk = |kind, message, region| Risk { kind, message, regions: vec![region] };
        let (look, score) = (Look::of(self.crop), score_text(hit.score));
        if look.contrast() < LEAST_CONTRAST {
            let message = "The cached crop is one flat colour, so it passes whatever the screen shows. Describe something with text or an edge in it.";
            return vec![risk(RiskKind::Featureless, message.into(), hit.rect)];
        }
        if hit.scale != 1.0 {
            let message = format!(
                "The crop scores {score} only at {} times its size. Unless the page was zoomed, this is another element of a like shape.",
                hit.scale
            );
            return vec![risk(RiskKind::Rescaled, message, hit.rect)];
        }

        let mut risks = Vec::new();
        let seen = part(self.current, hit.rect);
        let change =
            if seen == *self.crop { Default::default() } else { look.change_to(&Look::of(&seen)) };
        if let Some(within) = change.shapes {
            let area = Rect { x: hit.rect.x + within.x, y: hit.rect.y + within.y, ..within };
            let message = format!(
                "The match scores {score}, yet an area of {} pixels inside it shows something else. It may have another label, or be partly covered.",
                area.size()
            );
            risks.push(risk(RiskKind::ContentChanged, message, area));
        } else if let Some(area) = self.continued_text(hit.rect) {
            let message = format!(
                "The match scores {score}, yet its text now goes on outside the box. It may be part of a longer label."
            );
            risks.push(risk(RiskKind::ContentChanged, message, area));
        }
        if let Some(colors) = change.colors {
            let [before, after] = colors.map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
            let message = format!(
                "The match scores {score}, yet its colours changed, from {before} to {after} on average. The score ignores that, so the element may be disabled, selected or behind an overlay."
            );
            risks.push(risk(RiskKind::Recolored, message, hit.rect));
        }
        if risks.is_empty() {
            risks.extend(self.look_alikes(&look, hit.rect, peaks));
        }
        risks
    }

    fn look_alikes(&self, look: &Look, hit: Rect, peaks: &[Match]) -> Option<Risk> {
        let twins = |screen: &Image, peaks: &[Match], of: Rect| -> Vec<Rect> {
            let places = peaks.iter().map(|peak| peak.rect(of.size()));
            let is_like = |&rect: &Rect| look.is_like(&Look::of(&part(screen, rect)));
            places.filter(|&rect| rect.intersection(of).is_none()).filter(is_like).collect()
        };
        let now = twins(self.current, peaks, hit);
        let rows = Rect { x: 0, width: self.cached.size().width, ..self.rect };
        let context = [rows, self.rect.grown(CONTEXT)];
        if !context.iter().chain(&now).any(|&area| self.changed_in(area)) {
            return None;
        }
        let (message, regions) = if now.is_empty() {
            // When a row is deleted, the one look-alike that is left gets the hit.
            let map = ScoreMap::new(self.cached, self.crop).ok()?;
            if twins(self.cached, &rival_peaks(&map, self.crop), self.rect).is_empty() {
                return None;
            }
            let message = "The cached screen had look-alikes of this element, and only one such place is left. It may not be the one that was cached.";
            (message.into(), vec![hit])
        } else {
            let others = match now.len() {
                1 => "Another place looks".into(),
                count => format!("{count} other places look"),
            };
            let message = format!(
                "{others} the same as this element, and the screen around it changed. The cache cannot tell them apart, so this may be a neighbour's, as when a row is inserted."
            );
            (message, now)
        };
        Some(Risk { kind: RiskKind::LookAlikes, message, regions })
    }

    fn changed_in(&self, area: Rect) -> bool {
        self.changes.cells().iter().any(|cell| cell.bounds().intersection(area).is_some())
    }

    /// "Delete" matches perfectly inside "Delete all". Gives the strip beside the match that was
    /// blank and now holds ink, within the width of a space.
    fn continued_text(&self, hit: Rect) -> Option<Rect> {
        let Rect { width, height, .. } = hit;
        if height > TALLEST_LINE || width < height {
            return None;
        }
        let paper = self.crop.pixels()[0];
        let ink = |screen: &Image, area: Rect| {
            let is_ink = |pixel: &&[u8; 4]| (0..3).any(|c| pixel[c].abs_diff(paper[c]) > INK);
            let area = area.intersection(screen.size().bounds());
            area.map_or(0, |area| screen.rows_in(area).flatten().filter(is_ink).count())
        };
        let line = |y: u32| Rect::new(0, y, width, 1);
        // A border or a fill makes a long line of ink, which letters do not.
        if (0..MARGIN).any(|y| ink(self.crop, line(y)) * 5 > width as usize * 4) {
            return None;
        }
        let reach = height / 3 + 1;
        let sides = |rect: Rect| {
            let left =
                Rect::from_edges(rect.x.saturating_sub(reach), rect.y, rect.x, rect.bottom());
            [left, Rect::new(rect.right(), rect.y, reach, height)]
        };
        let ends = [0, width.saturating_sub(MARGIN)].map(|x| Rect::new(x, 0, MARGIN, height));
        (0..2).find_map(|side| {
            let (before, after) = (sides(self.rect)[side], sides(hit)[side]);
            let above_and_below =
                [after.y.saturating_sub(1), after.bottom()].map(|y| Rect { y, height: 1, ..after });
            let continues = ink(self.crop, ends[side]) > 0
                && ink(self.cached, before) == 0
                && ink(self.current, after) > 2
                && above_and_below.iter().all(|&area| ink(self.current, area) == 0);
            after.intersection(self.current.size().bounds()).filter(|_| continues)
        })
    }
}

fn part(screen: &Image, place: Rect) -> Image {
    screen.crop(place).expect("a match lies on its screen")
}
