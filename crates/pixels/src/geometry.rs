//! Sizes and boxes, in whole pixels.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Written as `[width, height]`, like TestDriver's `resolution`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[u32; 2]", into = "[u32; 2]")]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Whether it could be the other one scaled, to the nearest pixels.
    pub fn has_shape_of(self, other: Size) -> bool {
        let ratio = |size: Size| f64::from(size.width) / f64::from(size.height);
        (ratio(self) / ratio(other) - 1.0).abs() < 0.02
    }

    pub fn bounds(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }
}

impl From<[u32; 2]> for Size {
    fn from([width, height]: [u32; 2]) -> Self {
        Self { width, height }
    }
}

impl From<Size> for [u32; 2] {
    fn from(size: Size) -> Self {
        [size.width, size.height]
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A box as a page gives it, which may have fractions and hang over the top or the left edge.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct ExactRect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Rounds outwards.
impl From<ExactRect> for Rect {
    fn from(ExactRect { x, y, width, height }: ExactRect) -> Self {
        Self::from_edges(x as u32, y as u32, (x + width).ceil() as u32, (y + height).ceil() as u32)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "ExactRect")]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// The right and bottom edges lie just outside the box.
    pub fn from_edges(left: u32, top: u32, right: u32, bottom: u32) -> Self {
        Self::new(left, top, right.saturating_sub(left), bottom.saturating_sub(top))
    }

    pub fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }

    pub fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    pub fn area(self) -> u64 {
        self.size().area()
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn contains(self, other: Rect) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && self.right() >= other.right()
            && self.bottom() >= other.bottom()
    }

    /// Whether the boxes together leave no part of it uncovered.
    pub fn is_covered_by(self, boxes: &[Rect]) -> bool {
        let Some((first, rest)) = boxes.split_first() else { return self.is_empty() };
        let Some(hole) = first.intersection(self) else { return self.is_covered_by(rest) };
        let around = [
            Rect::from_edges(self.x, self.y, self.right(), hole.y),
            Rect::from_edges(self.x, hole.bottom(), self.right(), self.bottom()),
            Rect::from_edges(self.x, hole.y, hole.x, hole.bottom()),
            Rect::from_edges(hole.right(), hole.y, self.right(), hole.bottom()),
        ];
        around.into_iter().all(|part| part.is_empty() || part.is_covered_by(rest))
    }

    pub fn union(self, other: Rect) -> Rect {
        Rect::from_edges(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    pub fn intersection(self, other: Rect) -> Option<Rect> {
        let shared = Rect::from_edges(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (!shared.is_empty()).then_some(shared)
    }

    pub fn grown(self, margin: u32) -> Rect {
        Rect::from_edges(
            self.x.saturating_sub(margin),
            self.y.saturating_sub(margin),
            self.right().saturating_add(margin),
            self.bottom().saturating_add(margin),
        )
    }

    /// The same part of a screen of another size, rounded outwards.
    pub fn rescaled(self, from: Size, to: Size) -> Rect {
        let scale = |edge: u32, from: u32, to: u32| {
            f64::from(edge) * f64::from(to) / f64::from(from.max(1))
        };
        Rect::from_edges(
            scale(self.x, from.width, to.width) as u32,
            scale(self.y, from.height, to.height) as u32,
            scale(self.right(), from.width, to.width).ceil() as u32,
            scale(self.bottom(), from.height, to.height).ceil() as u32,
        )
    }
}
