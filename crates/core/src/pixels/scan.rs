//! Walks two images row by row, and marks the pixels that differ.

use super::{
    diff::{DiffError, DiffOptions},
    image::Image,
    metric,
};

/// A bit for each pixel of a row, 16 to a word.
pub struct Row {
    pub y: usize,
    /// Past the colour threshold.
    pub distant: Vec<u16>,
    /// Distant, and not anti-aliasing.
    pub counted: Vec<u16>,
    /// Some channel differs by more than the tolerance.
    pub raw: Vec<u16>,
}

pub fn set_bits(words: &[u16]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rest = |&word: &u16| Some(word & word.wrapping_sub(1));
        let bits = std::iter::successors(Some(word), rest).take_while(|&word| word != 0);
        bits.map(move |word| index * 16 + word.trailing_zeros() as usize)
    })
}

pub struct Scanner<'a> {
    a: &'a Image,
    b: &'a Image,
    options: &'a DiffOptions,
    tolerance: Option<u8>,
    next_y: usize,
    row: Row,
}

impl<'a> Scanner<'a> {
    pub fn new(
        a: &'a Image,
        b: &'a Image,
        options: &'a DiffOptions,
        tolerance: Option<u8>,
    ) -> Result<Self, DiffError> {
        if a.size() != b.size() {
            return Err(DiffError::Sizes(a.size(), b.size()));
        }
        if !(0.0..=1.0).contains(&options.threshold) {
            return Err(DiffError::Threshold(options.threshold));
        }
        let blank = || vec![0; a.size().width.div_ceil(16) as usize];
        let row = Row { y: 0, distant: blank(), counted: blank(), raw: blank() };
        Ok(Self { a, b, options, tolerance, next_y: 0, row })
    }

    /// The next row in which any pixel differs.
    pub fn next_row(&mut self) -> Option<&Row> {
        let (a, b) = (self.a, self.b);
        let y = (self.next_y..a.size().height as usize).find(|&y| a.row(y) != b.row(y))?;
        self.next_y = y + 1;
        let row = &mut self.row;
        row.y = y;
        for words in [&mut row.distant, &mut row.counted, &mut row.raw] {
            words.fill(0);
        }
        let limit = metric::distance_limit(self.options.threshold);
        for (x, (&p, &q)) in a.row(y).iter().zip(b.row(y)).enumerate() {
            let point = crate::geometry::Rect::new(x as u32, y as u32, 1, 1);
            if p == q || self.options.ignore.iter().any(|rect| rect.contains(point)) {
                continue;
            }
            let bit = 1 << (x % 16);
            if self.tolerance.is_some_and(|t| (0..4).any(|c| p[c].abs_diff(q[c]) > t)) {
                row.raw[x / 16] |= bit;
            }
            if metric::distance(p, q, y * a.size().width as usize + x) > limit {
                row.distant[x / 16] |= bit;
                if self.options.include_aa || !metric::is_anti_aliased(a, b, x, y) {
                    row.counted[x / 16] |= bit;
                }
            }
        }
        Some(row)
    }
}
