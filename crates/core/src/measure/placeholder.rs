//! Recognises a screen that says it is still loading: an empty page, the bars of a skeleton, or
//! the grey block where a picture will be.

use std::ops::RangeInclusive;

use super::ink::Ink;
use crate::{
    geometry::{Rect, Size},
    pixels::Image,
};

/// Columns are sampled this many pixels apart.
const STRIDE: u32 = 8;
/// A bar stands for a line of text, from small print to a heading.
const BAR_HEIGHT: RangeInclusive<u32> = 6..=40;
/// The shortest side of a block: twice the tallest bar.
const SMALLEST_BLOCK: u32 = 80;
/// About one short word.
const SHORTEST_BAR: u32 = 32;
/// Enough to be seen, and less than ink has.
const BAR_CONTRAST: RangeInclusive<u8> = 5..=130;
/// A block stands alone, so it must be paler: a darker one may be a picture.
const BLOCK_CONTRAST: RangeInclusive<u8> = 5..=100;
/// One or two grey bars may be anything, but one block is enough.
const FEWEST_BARS: usize = 3;
/// Of the cells with ink. On real programs, less let loading panels pass for finished, and more
/// only held finished ones.
const EMPTY_SHARE: f64 = 0.05;
/// Bounds the work on a screen that is all stripes.
const MOST_BARS: usize = 256;

type Colour = [u8; 3];

#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    /// Plain grey bars with nothing written on them, in pixels of the screen.
    bars: Vec<Rect>,
    ink: Ink,
}

/// A run of one colour, with the same background above and below.
struct Bar {
    bounds: Rect,
    background: Colour,
}

impl Placeholders {
    pub fn find(image: &Image, screen: Size) -> Self {
        let size = image.size();
        let (mut open, mut bars) = (Vec::<Bar>::new(), Vec::new());
        let columns = image.changes_down(STRIDE).into_iter().zip((0..).step_by(STRIDE as usize));
        // An empty one at the end closes the last bars.
        for mut column in columns.map(|(changes, x)| slices(image, x, changes)).chain([Vec::new()])
        {
            for bar in open {
                let continues = |next: &&mut Bar| {
                    next.bounds.y.abs_diff(bar.bounds.y) <= 2
                        && next.bounds.bottom().abs_diff(bar.bounds.bottom()) <= 2
                };
                match column.iter_mut().find(continues) {
                    Some(next) => next.bounds = next.bounds.union(bar.bounds),
                    None if bars.len() < MOST_BARS && bar.stands_alone(image) => {
                        bars.push(bar.bounds.rescaled(size, screen));
                    }
                    None => {}
                }
            }
            open = column;
        }
        Self { bars, ink: Ink::of(image, screen) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.bars[..]) + self.ink.bytes()
    }

    /// Whether a part of the screen has next to nothing written or drawn on it.
    pub fn is_empty(&self, bounds: Rect) -> bool {
        self.ink.share(bounds) <= EMPTY_SHARE
    }

    /// Where placeholders have appeared since an earlier screen.
    pub fn since(&self, earlier: &Self) -> Option<Rect> {
        // A bar that was scrolled keeps its size.
        let is_new = |bar: &Rect| {
            let is_same = |old: &Rect| {
                old.width.abs_diff(bar.width) <= STRIDE && old.height.abs_diff(bar.height) <= 1
            };
            !earlier.bars.iter().any(is_same)
        };
        let fresh = self.bars.iter().copied().filter(is_new);
        let is_enough = fresh.clone().count() >= FEWEST_BARS
            || fresh.clone().any(|bar| bar.height >= SMALLEST_BLOCK);
        let skeleton = fresh.reduce(Rect::union).filter(|_| is_enough);
        skeleton.or(self.ink.blank().filter(|_| earlier.ink.blank().is_none()))
    }
}

impl Bar {
    /// A strip of a button or a table row ends at text, and the space between two lines has text
    /// beside it.
    fn stands_alone(&self, image: &Image) -> bool {
        let bounds = self.bounds;
        let y = bounds.y + bounds.height / 2;
        let fill = colour(image, bounds.x, y);
        let ends_in_background = |edge: u32, direction: i32| {
            let reach = (STRIDE + bounds.height.min(*BAR_HEIGHT.end()) / 2) as i32;
            let beyond = (1..=reach).filter_map(|step| edge.checked_add_signed(step * direction));
            let mut colours =
                beyond.filter(|&x| x < image.size().width).map(|x| colour(image, x, y));
            let contrast = distance(fill, self.background);
            let is_end = |c: &Colour| is_near(*c, self.background) || distance(*c, fill) > contrast;
            colours.find(is_end).is_some_and(|c| is_near(c, self.background))
        };
        bounds.width >= (bounds.height * 2).clamp(SHORTEST_BAR, SMALLEST_BLOCK)
            && ends_in_background(bounds.x, -1)
            && ends_in_background(bounds.right() - 1, 1)
            && (bounds.x..bounds.right()).all(|x| {
                let mut beside = [bounds.y - 2, bounds.bottom() + 1].into_iter();
                is_near(colour(image, x, y), fill)
                    && beside.all(|y| is_near(colour(image, x, y), self.background))
            })
    }
}

/// The cross-sections of bars in one column, whose colour changes in these rows.
fn slices(image: &Image, x: u32, changes: Vec<u32>) -> Vec<Bar> {
    let height = image.size().height;
    let mut found = Vec::new();
    let (mut top, mut fill) = (0, colour(image, x, 0));
    for y in changes {
        let here = colour(image, x, y);
        if is_near(here, fill) {
            continue;
        }
        // The rows next to a bar may be anti-aliased, so the background is read one further out.
        let is_sized = BAR_HEIGHT.contains(&(y - top)) || y - top >= SMALLEST_BLOCK;
        if is_sized && top >= 2 && y + 1 < height && is_grey(fill) {
            let background = colour(image, x, top - 2);
            let contrast = distance(fill, background);
            let is_plain = |y| distance(colour(image, x, y), background) <= contrast;
            let allowed = if y - top >= SMALLEST_BLOCK { BLOCK_CONTRAST } else { BAR_CONTRAST };
            if allowed.contains(&contrast)
                && is_near(background, colour(image, x, y + 1))
                && is_plain(top - 1)
                && is_plain(y)
            {
                found.push(Bar { bounds: Rect::new(x, top, 1, y - top), background });
            }
        }
        (top, fill) = (y, here);
    }
    found
}

fn colour(image: &Image, x: u32, y: u32) -> Colour {
    let start = (y as usize * image.size().width as usize + x as usize) * 4;
    let pixel = &image.rgba()[start..start + 3];
    [pixel[0], pixel[1], pixel[2]]
}

fn distance(a: Colour, b: Colour) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

fn is_near(a: Colour, b: Colour) -> bool {
    distance(a, b) <= 2
}

/// Slate and other tinted greys count.
fn is_grey([red, green, blue]: Colour) -> bool {
    red.max(green).max(blue) - red.min(green).min(blue) <= 36
}
