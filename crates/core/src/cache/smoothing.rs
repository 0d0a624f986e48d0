//! Tells text that is only smoothed another way from text that changed.
//!
//! LCD smoothing draws red and blue a third of a pixel to either side of green, where grey
//! smoothing draws all three alike. A browser switches between them by machine, and by layer.

use crate::{
    geometry::Rect,
    pixels::{Changes, Image},
};

/// A change of this many levels in a channel cannot be seen.
pub(super) const INVISIBLE: u8 = 6;
/// Red and blue must have moved apart by this much of a pixel, a third of what LCD smoothing does.
const LEAST_FRINGE: f32 = 0.11;
/// From one order of subpixels to the other.
const MOST_FRINGE: f32 = 2.0 / 3.0;
/// What may be left of a change, as a share of the edge that it lies on. In Chromium's renders of
/// 120 labels, smoothing left up to 0.31, another ink 0.39 or more, and another letter 0.56 or more.
const EDGE_SHARE: f32 = 0.35;
/// How many columns to each side a pixel is compared with.
const REACH: u32 = 2;

/// The changes that other smoothing does not explain.
pub(super) fn beyond_smoothing(changes: &Changes, before: &Image, after: &Image) -> Changes {
    changes.filtered(|cell| !is_resmoothed(Levels(before), Levels(after), cell.bounds()))
}

/// For two crops of one size.
pub(super) fn differs_only_in_smoothing(before: &Image, after: &Image) -> bool {
    let size = before.size();
    // Smoothing spreads ink from beyond the crop into its outer columns.
    let margin = if size.width > REACH * 4 { REACH } else { 0 };
    let area = Rect::from_edges(margin, 0, size.width - margin, size.height);
    is_resmoothed(Levels(before), Levels(after), area)
}

#[derive(Clone, Copy)]
struct Levels<'a>(&'a Image);

/// A column, a row and a channel.
type Place = (i32, i32, usize);

impl Levels<'_> {
    fn level(self, (x, y, channel): Place) -> f32 {
        let size = self.0.size();
        let (x, y) = (x.clamp(0, size.width as i32 - 1), y.clamp(0, size.height as i32 - 1));
        self.0.pixels()[y as usize * size.width as usize + x as usize][channel].into()
    }

    /// Blurred along its row, as LCD smoothing also blurs.
    fn blurred(self, (x, y, channel): Place) -> f32 {
        [-1, 0, 0, 1].map(|step| self.level((x + step, y, channel))).iter().sum::<f32>() / 4.0
    }

    /// The level a fraction of a pixel to the right.
    fn shifted(self, (x, y, channel): Place, shift: f32) -> f32 {
        let here = self.blurred((x, y, channel));
        here + (self.blurred((x + shift.signum() as i32, y, channel)) - here) * shift.abs()
    }

    fn slope(self, (x, y, channel): Place) -> f32 {
        (self.blurred((x + 1, y, channel)) - self.blurred((x - 1, y, channel))) / 2.0
    }

    /// The range of levels around a place.
    fn edge(self, (x, y, channel): Place) -> f32 {
        let columns = x - REACH as i32..=x + REACH as i32;
        let around = columns.flat_map(|x| (y - 1..=y + 1).map(move |y| (x, y, channel)));
        let levels = around.map(|place| self.blurred(place));
        levels.clone().fold(0.0, f32::max) - levels.fold(255.0, f32::min)
    }
}

fn places(area: Rect) -> impl Iterator<Item = Place> + Clone {
    let row = move |y| (area.x..area.right()).map(move |x| (x as i32, y as i32));
    (area.y..area.bottom())
        .flat_map(row)
        .flat_map(|(x, y)| (0..3).map(move |channel| (x, y, channel)))
}

/// Red moves one way and blue the other.
fn side((_, _, channel): Place) -> f32 {
    channel as f32 - 1.0
}

fn is_resmoothed(before: Levels, after: Levels, area: Rect) -> bool {
    let changed = |area| places(area).filter(|&place| before.level(place) != after.level(place));
    let is_explained = |place: Place, fringe: f32| {
        // Each image moves half the way, so that both are blurred alike.
        let left_at = |half: f32| (before.shifted(place, half) - after.shifted(place, -half)).abs();
        let left = left_at(0.0).min(left_at(fringe * side(place) / 2.0)) - f32::from(INVISIBLE);
        left <= 0.0 || left <= EDGE_SHARE * before.edge(place).min(after.edge(place))
    };
    // Green stays where it is, so most real changes show here at once.
    if !changed(area).all(|place| side(place) != 0.0 || is_explained(place, 0.0)) {
        return false;
    }
    // The shift of red against blue that fits best, over enough to take in a whole letter.
    let (mut fit, mut weight) = (0.0, f32::MIN_POSITIVE);
    for place in changed(area.grown(REACH * 2)) {
        let slope = (before.slope(place) + after.slope(place)) / 2.0 * side(place);
        fit += slope * (after.blurred(place) - before.blurred(place));
        weight += slope * slope;
    }
    let fringe = (fit / weight).clamp(-MOST_FRINGE, MOST_FRINGE);
    fringe.abs() >= LEAST_FRINGE && changed(area).all(|place| is_explained(place, fringe))
}
