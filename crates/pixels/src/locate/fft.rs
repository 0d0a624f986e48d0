//! A Fourier transform of as many columns at once as a vector has lanes.
//!
//! Correlation only multiplies spectra, so they stay in the scrambled order that the forward
//! transform leaves and the inverse takes. No lane ever meets another, which spares the shuffles
//! of a general FFT and gives the same bits at every vector width.

use std::{
    f64::consts::TAU,
    ops::{Add, Mul, Sub},
};

use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Complex<S: Simd> {
    pub re: S::f32s,
    pub im: S::f32s,
}

impl<S: Simd> Complex<S> {
    #[inline(always)]
    pub fn splat(simd: S, [re, im]: [f32; 2]) -> Self {
        Self { re: S::f32s::splat(simd, re), im: S::f32s::splat(simd, im) }
    }

    #[inline(always)]
    pub fn times_conjugate(self, other: Self) -> Self {
        Self {
            re: self.re * other.re + self.im * other.im,
            im: self.im * other.re - self.re * other.im,
        }
    }

    /// `self - i * other` and `self + i * other`.
    #[inline(always)]
    fn with_quarter_turns(self, other: Self) -> (Self, Self) {
        (
            Self { re: self.re + other.im, im: self.im - other.re },
            Self { re: self.re - other.im, im: self.im + other.re },
        )
    }
}

impl<S: Simd> Add for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.im * other.re + self.re * other.im,
        }
    }
}

/// A radix-4 transform whose length is a power of two, or three times one.
pub struct Fft {
    /// The two twiddle factors of each butterfly of a first stage of radix 3, if there is one.
    thirds: Vec<[[f32; 2]; 2]>,
    /// For each stage, longest first, the three twiddle factors of each butterfly in a block.
    stages: Vec<Vec<[[f32; 2]; 3]>>,
}

fn twiddles<const N: usize>(span: usize) -> Vec<[[f32; 2]; N]> {
    let root = |power: usize| {
        let (sin, cos) = (-TAU * power as f64 / span as f64).sin_cos();
        [cos as f32, sin as f32]
    };
    (0..span / (N + 1)).map(|index| std::array::from_fn(|turn| root((turn + 1) * index))).collect()
}

impl Fft {
    pub fn new(length: usize) -> Self {
        let thirds = if length.is_power_of_two() { Vec::new() } else { twiddles(length) };
        let spans =
            std::iter::successors(Some(1 << length.trailing_zeros()), |span| Some(span / 4));
        Self { thirds, stages: spans.take_while(|&span| span > 4).map(twiddles).collect() }
    }

    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, data: &mut [Complex<S>]) {
        simd.vectorize(
            #[inline(always)]
            || {
                for ([a, b, c], turns) in thirds(data).zip(&self.thirds) {
                    let [sum, first, second] = butterfly_of_three([*a, *b, *c]);
                    *a = sum;
                    *b = first * Complex::splat(simd, turns[0]);
                    *c = second * Complex::splat(simd, turns[1]);
                }
                for twiddles in &self.stages {
                    for block in data.chunks_exact_mut(twiddles.len() * 4) {
                        for ([a, b, c, d], turns) in quarters(block).zip(twiddles) {
                            let [sum, first, second, third] = butterfly([*a, *b, *c, *d]);
                            *a = sum;
                            *b = first * Complex::splat(simd, turns[0]);
                            *c = second * Complex::splat(simd, turns[1]);
                            *d = third * Complex::splat(simd, turns[2]);
                        }
                    }
                }
                shortest_stage(data, false);
            },
        );
    }

    /// Undoes [`Self::forward`], but for a factor of the length.
    #[inline(always)]
    pub fn inverse<S: Simd>(&self, simd: S, data: &mut [Complex<S>]) {
        simd.vectorize(
            #[inline(always)]
            || {
                shortest_stage(data, true);
                for twiddles in self.stages.iter().rev() {
                    for block in data.chunks_exact_mut(twiddles.len() * 4) {
                        for ([a, b, c, d], turns) in quarters(block).zip(twiddles) {
                            [*a, *d, *c, *b] = butterfly([
                                *a,
                                b.times_conjugate(Complex::splat(simd, turns[0])),
                                c.times_conjugate(Complex::splat(simd, turns[1])),
                                d.times_conjugate(Complex::splat(simd, turns[2])),
                            ]);
                        }
                    }
                }
                for ([a, b, c], turns) in thirds(data).zip(&self.thirds) {
                    [*a, *c, *b] = butterfly_of_three([
                        *a,
                        b.times_conjugate(Complex::splat(simd, turns[0])),
                        c.times_conjugate(Complex::splat(simd, turns[1])),
                    ]);
                }
            },
        );
    }
}

#[inline(always)]
fn quarters<T>(block: &mut [T]) -> impl Iterator<Item = [&mut T; 4]> {
    let quarter = block.len() / 4;
    let (front, back) = block.split_at_mut(quarter * 2);
    let ((a, b), (c, d)) = (front.split_at_mut(quarter), back.split_at_mut(quarter));
    a.iter_mut().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| [a, b, c, d])
}

#[inline(always)]
fn thirds<T>(block: &mut [T]) -> impl Iterator<Item = [&mut T; 3]> {
    let third = block.len() / 3;
    let (a, rest) = block.split_at_mut(third);
    let (b, c) = rest.split_at_mut(third);
    a.iter_mut().zip(b).zip(c).map(|((a, b), c)| [a, b, c])
}

/// Its inverse has the second and the third output swapped.
#[inline(always)]
fn butterfly_of_three<S: Simd>([a, b, c]: [Complex<S>; 3]) -> [Complex<S>; 3] {
    let times =
        |value: Complex<S>, factor: f32| Complex { re: value.re * factor, im: value.im * factor };
    let (first, second) = (a - times(b + c, 0.5)).with_quarter_turns(times(b - c, 0.75_f32.sqrt()));
    [a + b + c, first, second]
}

/// The transform of four values. Its inverse has the second and the fourth output swapped.
#[inline(always)]
fn butterfly<S: Simd>([a, b, c, d]: [Complex<S>; 4]) -> [Complex<S>; 4] {
    let (evens, odds) = (a + c, b + d);
    let (first, third) = (a - c).with_quarter_turns(b - d);
    [evens + odds, first, evens - odds, third]
}

/// Blocks of four or of two, whichever the length leaves. They need no twiddle factors.
#[inline(always)]
fn shortest_stage<S: Simd>(data: &mut [Complex<S>], inverse: bool) {
    if data.len().trailing_zeros().is_multiple_of(2) {
        for block in data.as_chunks_mut().0 {
            let [a, b, c, d] = butterfly(*block);
            *block = if inverse { [a, d, c, b] } else { [a, b, c, d] };
        }
    } else {
        for [a, b] in data.as_chunks_mut().0 {
            (*a, *b) = (*a + *b, *a - *b);
        }
    }
}

/// Turns a square of vectors about its diagonal.
#[inline(always)]
pub fn transpose<S: Simd>(from: &[Complex<S>], to: &mut [Complex<S>]) {
    let lanes = S::f32s::LEN;
    let (from, to) = (&from[..lanes], &mut to[..lanes]);
    let mut rows = [from[0]; 16];
    rows[..lanes].copy_from_slice(from);
    for _ in 0..lanes.ilog2() {
        let before = rows;
        for index in 0..lanes / 2 {
            let (upper, lower) = (before[index], before[index + lanes / 2]);
            let (re, im) = (upper.re.interleave(lower.re), upper.im.interleave(lower.im));
            rows[index * 2] = Complex { re: re.0, im: im.0 };
            rows[index * 2 + 1] = Complex { re: re.1, im: im.1 };
        }
    }
    to.copy_from_slice(&rows[..lanes]);
}
