//! The directions in colour space along which a crop varies.
//!
//! Most elements blend two colours, so they vary along one direction, and one correlation does
//! the work of three.

use crate::Image;

/// A unit vector of red, green and blue.
pub type Axis = [f32; 3];

type Matrix = [[f64; 3]; 3];

pub struct Colors {
    pub mean: [f64; 3],
    /// The sums of the products of each two channels, less their means.
    scatter: Matrix,
}

/// Perpendicular axes, and the most that the directions left out can add to a score.
pub struct Axes {
    pub axes: Vec<Axis>,
    pub left_out: f64,
}

impl Axes {
    pub fn all() -> Self {
        Self { axes: vec![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], left_out: 0.0 }
    }
}

impl Colors {
    pub fn of(image: &Image) -> Self {
        let (mut sums, mut products) = ([0u64; 3], [[0u64; 3]; 3]);
        for run in image.pixels().chunk_by(|a, b| a == b) {
            let pixel = run[0].map(u64::from);
            for i in 0..3 {
                let weighted = pixel[i] * run.len() as u64;
                sums[i] += weighted;
                (0..3).for_each(|j| products[i][j] += weighted * pixel[j]);
            }
        }
        let count = image.size().area();
        let centred = |i: usize, j: usize| {
            super::score::centred(count, products[i][j], &[sums[i]], &[sums[j]]) / count as f64
        };
        Self {
            mean: sums.map(|sum| sum as f64 / count as f64),
            scatter: [0, 1, 2].map(|i| [0, 1, 2].map(|j| centred(i, j))),
        }
    }

    /// The sum of squared distances from the mean colour.
    pub fn energy(&self) -> f64 {
        trace(&self.scatter)
    }

    /// The fewest axes that leave out no more than `allowed`. The crop must not be flat.
    pub fn axes(&self, allowed: f64) -> Axes {
        let mut rest = self.scatter;
        let mut axes = Vec::new();
        for _ in 0..2 {
            let axis = main_direction(&rest);
            rest = without(&rest, axis);
            axes.push(axis.map(|weight| weight as f32));
            let left_out = (trace(&rest).max(0.0) / self.energy()).sqrt();
            if left_out <= allowed {
                return Axes { axes, left_out };
            }
        }
        Axes::all()
    }
}

fn trace(matrix: &Matrix) -> f64 {
    (0..3).map(|i| matrix[i][i]).sum()
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

/// By power iteration. A poor answer would cost time, never the right result.
fn main_direction(scatter: &Matrix) -> [f64; 3] {
    let unit = |vector: [f64; 3]| vector.map(|part| part / dot(vector, vector).sqrt());
    let widest =
        (1..3).fold(0, |best, i| if scatter[i][i] > scatter[best][best] { i } else { best });
    (0..16).fold(unit(scatter[widest]), |axis, _| unit(scatter.map(|row| dot(row, axis))))
}

/// The scatter that is left once every colour is flattened along `axis`.
fn without(scatter: &Matrix, axis: [f64; 3]) -> Matrix {
    let image = scatter.map(|row| dot(row, axis));
    let along = dot(image, axis);
    let entry = |i: usize, j: usize| {
        scatter[i][j] - axis[i] * image[j] - image[i] * axis[j] + along * axis[i] * axis[j]
    };
    [0, 1, 2].map(|i| [0, 1, 2].map(|j| entry(i, j)))
}
