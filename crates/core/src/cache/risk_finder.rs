//! Looks in the pixels for the reasons not to trust a hit.

use super::{
    appearance::Appearance,
    candidate::{Candidate, is_same_place, rival_peaks},
    risk::{Risk, RiskReason},
    smoothing::differs_only_in_smoothing,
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

/// `changed` has the largest region first.
pub(super) fn of_screen(changed: &[Region], most_boxes: usize) -> Option<Risk> {
    let largest = changed.first()?.bounds;
    Some(Risk {
        reason: RiskReason::ScreenChanged { areas: changed.len(), largest },
        regions: changed.iter().take(most_boxes).map(|region| region.bounds).collect(),
    })
}

pub(super) struct RiskFinder<'a> {
    pub cached: &'a Image,
    pub current: &'a Image,
    /// The visible changes between the two.
    pub changes: &'a Changes,
    /// The element's box on the cached screen, and its pixels.
    pub rect: Rect,
    pub crop: &'a Image,
}

impl RiskFinder<'_> {
    /// For a hit at the cached place, where another scores better.
    pub fn risks_at_box(&self, at_box: &Candidate, best: &Candidate, peaks: &[Match]) -> Vec<Risk> {
        // After a move of a pixel or two, a click at the cached place still lands on the element.
        if is_same_place(at_box.rect, best.rect) {
            return self.risks_at(best, peaks);
        }
        let mut risks = self.risks_at(at_box, peaks);
        let cached = Appearance::of(self.crop);
        let is_like = |rect| self.is_like(&cached, &part(self.current, rect));
        if is_like(best.rect) && !is_like(at_box.rect) {
            let reason = RiskReason::Displaced { score: at_box.score, element: *best };
            risks.insert(0, Risk { reason, regions: vec![best.rect] });
        }
        risks
    }

    /// `peaks` are the places that score well on the current screen.
    pub fn risks_at(&self, hit: &Candidate, peaks: &[Match]) -> Vec<Risk> {
        let risk = |reason, region| Risk { reason, regions: vec![region] };
        let (cached, &Candidate { score, scale, .. }) = (Appearance::of(self.crop), hit);
        if cached.contrast() < LEAST_CONTRAST {
            return vec![risk(RiskReason::Featureless, hit.rect)];
        }
        if scale != 1.0 {
            return vec![risk(RiskReason::Rescaled { score, scale }, hit.rect)];
        }

        let mut risks = Vec::new();
        let seen = part(self.current, hit.rect);
        let change = if seen == *self.crop || differs_only_in_smoothing(self.crop, &seen) {
            Default::default()
        } else {
            cached.change_to(&Appearance::of(&seen))
        };
        if let Some(within) = change.shapes {
            let area = Rect { x: hit.rect.x + within.x, y: hit.rect.y + within.y, ..within };
            risks.push(risk(RiskReason::OtherContent { score, area: area.size() }, area));
        } else if let Some(area) = self.continued_text(hit.rect) {
            risks.push(risk(RiskReason::TextGoesOn { score }, area));
        }
        risks.extend(
            change.colors.map(|colors| risk(RiskReason::Recolored { score, colors }, hit.rect)),
        );
        if risks.is_empty() {
            risks.extend(self.look_alikes(&cached, hit.rect, peaks));
        }
        risks
    }

    fn look_alikes(&self, cached: &Appearance, hit: Rect, peaks: &[Match]) -> Option<Risk> {
        let twins = |screen: &Image, peaks: &[Match], of: Rect| -> Vec<Rect> {
            let places = peaks.iter().map(|peak| peak.rect(of.size()));
            let is_like = |&rect: &Rect| self.is_like(cached, &part(screen, rect));
            places.filter(|&rect| rect.intersection(of).is_none()).filter(is_like).collect()
        };
        let now = twins(self.current, peaks, hit);
        let rows = Rect { x: 0, width: self.cached.size().width, ..self.rect };
        let context = [rows, self.rect.grown(CONTEXT)];
        if !context.iter().chain(&now).any(|&area| self.changed_in(area)) {
            return None;
        }
        if !now.is_empty() {
            return Some(Risk {
                reason: RiskReason::LookAlikes { others: now.len() },
                regions: now,
            });
        }
        // When a row is deleted, the one look-alike that is left gets the hit.
        let map = ScoreMap::new(self.cached, self.crop).ok()?;
        let before = twins(self.cached, &rival_peaks(&map, self.crop), self.rect);
        (!before.is_empty()).then(|| Risk { reason: RiskReason::LastLookAlike, regions: vec![hit] })
    }

    /// `cached` is the appearance of the cached crop.
    fn is_like(&self, cached: &Appearance, other: &Image) -> bool {
        cached.is_like(&Appearance::of(other)) || differs_only_in_smoothing(self.crop, other)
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
