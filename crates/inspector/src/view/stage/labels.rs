//! Finds each box's label a place on the screen where it covers no other.

use stillframe_core::geometry::{Rect, Size};

/// In CSS pixels. The width is that of a wide letter.
const LETTER: (f64, f64) = (7.0, 19.0);
const PADDING: f64 = 12.0;

pub struct Labels {
    screen: Size,
    /// CSS pixels for each pixel of the screen.
    scale: f64,
    taken: Vec<Rect>,
}

impl Labels {
    pub fn new(screen: Size, scale: f64) -> Self {
        Self { screen, scale: scale.max(0.01), taken: Vec::new() }
    }

    /// The classes that put it there. `None` where it has no text or no room.
    pub fn place(&mut self, boxed: Rect, text: &str) -> Option<&'static str> {
        let letters = Some(text.chars().count() as f64).filter(|&letters| letters > 0.0)?;
        let [width, height] =
            [letters * LETTER.0 + PADDING, LETTER.1].map(|it| (it / self.scale) as u32);
        let is_at_right = boxed.x + width > self.screen.width && boxed.right() >= width;
        let x = if is_at_right { boxed.right().saturating_sub(width) } else { boxed.x };
        let below = Some(boxed.bottom()).filter(|y| y + height <= self.screen.height);
        let places = [
            (boxed.y.checked_sub(height), ["", "at-right"]),
            (below, ["below", "below at-right"]),
            (Some(boxed.y).filter(|_| boxed.height >= height * 2), ["inside", "inside at-right"]),
        ];
        let mut places = places
            .into_iter()
            .filter_map(|(y, classes)| Some((Rect::new(x, y?, width, height), classes)));
        let (label, classes) = places
            .find(|(label, _)| self.taken.iter().all(|it| it.intersection(*label).is_none()))?;
        self.taken.push(label);
        Some(classes[usize::from(is_at_right)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_makes_way_and_is_left_out_where_it_cannot() {
        let mut labels = Labels::new(Size::new(1000, 600), 0.5);
        let sides =
            [100, 130, 160, 990].map(|x| labels.place(Rect::new(x, 200, 10, 10), "ambient: clock"));
        assert_eq!(sides, [Some(""), Some("below"), None, Some("at-right")]);
    }
}
