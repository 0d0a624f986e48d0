//! Films a page that is a function of time.

use std::{cell::Cell, collections::HashMap, rc::Rc};

use serde_json::json;
use stillframe_core::{
    diagnose::{Analyser, CauseKind, StepReport, Verdict, WaitReport},
    frames::{FrameSource, Frames},
    geometry::{Rect, Size},
    pixels::Image,
    settings::Settings,
    timeline::{Action, Frame, ImageId, NetworkSample, Timeline},
};

pub const SCREEN: Size = Size::new(1024, 576);
pub const CONTENT: Rect = Rect::new(40, 200, 560, 324);
pub const BUTTON: Rect = Rect::new(40, 120, 110, 34);
pub const ACTION_AT: f64 = 2000.0;
pub const BLUE: [u8; 3] = [20, 100, 240];
pub const INK: [u8; 3] = [30, 30, 40];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Fill(Rect, [u8; 3]),
    /// Lines of glyphs that depend on the seed.
    Text(Rect, u64),
    /// Blocks of colour that depend on the seed.
    Picture(Rect, u64),
    /// Darkens what is under it, in 256ths.
    Shade(Rect, u8),
    /// Speckles the whole screen, as a codec does.
    Noise(u64),
    /// Another size of screen.
    Screen(Size),
    /// An image that cannot be read.
    Broken,
}

/// A header, a button, and the content with this seed.
pub fn page(content: Option<u64>) -> Vec<Shape> {
    let mut shapes = vec![
        Shape::Fill(Rect::new(0, 0, SCREEN.width, 44), [225, 232, 245]),
        Shape::Text(Rect::new(40, 70, 300, 20), 1),
        Shape::Fill(BUTTON, BLUE),
    ];
    shapes.extend(content.map(|seed| Shape::Text(CONTENT, seed)));
    shapes
}

/// An arc of dots that turns once in `period`.
pub fn spinner(bounds: Rect, t: f64, period: f64) -> Vec<Shape> {
    let dot = (bounds.width / 6).max(3);
    let radius = f64::from(bounds.width - dot) / 2.0;
    let dots = (0..9).map(|index| {
        let angle = std::f64::consts::TAU * ((t % period) / period + f64::from(index) / 14.0);
        let at = |edge: u32, offset: f64| edge + (radius * (1.0 + offset)).round() as u32;
        Shape::Fill(Rect::new(at(bounds.x, angle.cos()), at(bounds.y, angle.sin()), dot, dot), BLUE)
    });
    dots.collect()
}

pub fn skeleton(bounds: Rect, grey: u8) -> Vec<Shape> {
    let bar = |row: u32| Rect::new(bounds.x, bounds.y + row * 32, bounds.width / (2 + row % 3), 14);
    (0..bounds.height / 32).map(|row| Shape::Fill(bar(row), [grey, grey, grey + 4])).collect()
}

pub fn draw(shapes: &[Shape]) -> Result<Image, String> {
    let resized = shapes.iter().find_map(|shape| match shape {
        Shape::Screen(size) => Some(*size),
        _ => None,
    });
    let size = resized.unwrap_or(SCREEN);
    let mut rgba = vec![255; size.area() as usize * 4];
    let mut paint = |rect: Rect, colour: &mut dyn FnMut(&mut [u8])| {
        let Some(rect) = rect.intersection(size.bounds()) else { return };
        for y in rect.y..rect.bottom() {
            let start = (y * size.width + rect.x) as usize * 4;
            let row = rgba[start..start + rect.width as usize * 4].chunks_exact_mut(4);
            row.for_each(|pixel| colour(&mut pixel[..3]));
        }
    };
    for &shape in shapes {
        match shape {
            Shape::Fill(rect, colour) => paint(rect, &mut |pixel| pixel.copy_from_slice(&colour)),
            Shape::Text(rect, seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                for y in (rect.y..rect.bottom() - 11).step_by(26) {
                    for x in (rect.x..rect.right() - 7).step_by(9) {
                        let stem = Rect::new(x + random.u32(0..4), y, 3, 12);
                        let bar = Rect::new(x, y + random.u32(0..10), 7, 3);
                        for part in [stem, bar] {
                            paint(part, &mut |pixel| pixel.copy_from_slice(&INK));
                        }
                    }
                }
            }
            Shape::Picture(rect, seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                for y in (rect.y..rect.bottom()).step_by(20) {
                    for x in (rect.x..rect.right()).step_by(20) {
                        let colour = [random.u8(..), random.u8(..), random.u8(..)];
                        let block = Rect::new(x, y, 20, 20).intersection(rect).unwrap();
                        paint(block, &mut |pixel| pixel.copy_from_slice(&colour));
                    }
                }
            }
            Shape::Shade(rect, depth) => paint(rect, &mut |pixel| {
                pixel
                    .iter_mut()
                    .for_each(|c| *c -= ((u16::from(*c) * u16::from(depth)) >> 8) as u8);
            }),
            Shape::Noise(seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                paint(size.bounds(), &mut |pixel| {
                    pixel[1] = pixel[1].saturating_sub(random.u8(..24))
                });
            }
            Shape::Screen(_) => {}
            Shape::Broken => return Err("the file is cut off".into()),
        }
    }
    Ok(Image::from_rgba(size, rgba).unwrap())
}

#[derive(Default)]
pub struct Drawings {
    pub shapes: Vec<Vec<Shape>>,
    pub always_pauses: bool,
    pub loads: Cell<usize>,
}

impl FrameSource for Drawings {
    fn load(&self, image: ImageId) -> Result<Image, String> {
        self.loads.set(self.loads.get() + 1);
        draw(&self.shapes[image.0 as usize])
    }

    fn should_pause(&self) -> bool {
        self.always_pauses
    }
}

/// Bytes in and out at a time of the session.
pub type Packet = (f64, f64, f64);

/// A request, its acknowledgement, and an answer that ends at `answered`.
pub fn request(sent: f64, size: f64, answered: f64, answer: f64) -> Vec<Packet> {
    let chunks = (answer / 15_000.0).ceil().min(((answered - sent) / 40.0 - 1.0).floor()).max(1.0);
    let acks = (answer / chunks / 2920.0).ceil() * 66.0;
    let stream = (0..chunks as u32)
        .map(|n| (answered - f64::from(n) * 40.0, (answer / chunks).round(), acks));
    [(sent, 0.0, size), (sent + 20.0, 66.0, 0.0)].into_iter().chain(stream).collect()
}

pub struct Film {
    pub timeline: Timeline,
    pub shapes: Vec<Vec<Shape>>,
}

impl Film {
    /// With a click at [`ACTION_AT`] and redraw on. `page` is given the time since the click.
    pub fn of(page: impl Fn(f64) -> Vec<Shape>) -> Self {
        Self::sampled(50.0, 8500.0, page)
    }

    pub fn sampled(every: f64, end: f64, page: impl Fn(f64) -> Vec<Shape>) -> Self {
        let (mut ids, mut shapes, mut frames) = (HashMap::new(), Vec::new(), Vec::<Frame>::new());
        for t in (0..=(end / every) as u32).map(|tick| f64::from(tick) * every) {
            let image = *ids.entry(page(t - ACTION_AT)).or_insert_with_key(|new: &Vec<Shape>| {
                shapes.push(new.clone());
                ImageId(shapes.len() as u32 - 1)
            });
            if frames.last().is_none_or(|last| last.image != image) {
                frames.push(Frame { t, image, source: 0, lossy: false, look: false });
            }
        }
        let timeline = Timeline {
            resolution: SCREEN,
            options: json!({ "redraw": true }),
            frames,
            actions: vec![click(ACTION_AT)],
            end,
            ..Timeline::default()
        };
        Self { timeline, shapes }
    }

    /// Keeps only single screenshots, taken at these times.
    pub fn looked_at(mut self, times: impl IntoIterator<Item = f64>) -> Self {
        let look = |t| Frame { t, look: true, ..*self.timeline.frame_at(t).unwrap() };
        self.timeline.frames = times.into_iter().map(look).collect();
        self
    }

    pub fn with_traffic(mut self, mut packets: Vec<Packet>) -> Self {
        packets.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut total =
            NetworkSample { t: 0.0, rx: 9e6, tx: Some(2e6), pending: None, newest: None };
        self.timeline.network = vec![total];
        for (t, rx, tx) in packets {
            total =
                NetworkSample { t, rx: total.rx + rx, tx: total.tx.map(|sum| sum + tx), ..total };
            self.timeline.network.push(total);
        }
        self
    }

    /// Counts requests in flight, each given as when it was sent and answered after the click.
    pub fn with_requests(mut self, requests: &[(f64, f64)]) -> Self {
        let mut requests = requests.to_vec();
        requests.sort_by(|a, b| a.0.total_cmp(&b.0));
        let events = requests.iter().flat_map(|&(sent, answered)| [sent, answered]);
        let mut times: Vec<f64> = events.filter(|t| t.is_finite()).chain([-ACTION_AT]).collect();
        times.sort_by(f64::total_cmp);
        let sample = |t: f64| {
            let open = (1..).zip(&requests).filter(|(_, it)| (it.0..it.1).contains(&t));
            NetworkSample {
                t: ACTION_AT + t,
                rx: requests.iter().filter(|it| it.1 <= t).count() as f64 * 4000.0,
                tx: Some(requests.iter().filter(|it| it.0 <= t).count() as f64 * 700.0),
                pending: Some(open.clone().count() as u32),
                newest: Some(open.last().map_or(0, |(number, _)| number)),
            }
        };
        self.timeline.network = times.into_iter().map(sample).collect();
        self
    }

    pub fn analyser(&self) -> Analyser {
        let drawings = Drawings { shapes: self.shapes.clone(), ..Drawings::default() };
        Analyser::new(Frames::new(Rc::new(drawings), 64 << 20), 64 << 20)
    }

    pub fn report(&self, settings: &Settings) -> StepReport {
        self.analyser().report(&self.timeline, 0, settings).unwrap()
    }

    pub fn reports(&self, settings: &Settings) -> Vec<StepReport> {
        let mut analyser = self.analyser();
        let steps = 0..self.timeline.actions.len();
        steps.map(|step| analyser.report(&self.timeline, step, settings).unwrap()).collect()
    }
}

pub fn click(t: f64) -> Action {
    Action { t, command: "click".into(), label: Some("Load".into()), ..Action::default() }
}

pub fn diagnosis(wait: &WaitReport) -> (Verdict, Option<CauseKind>) {
    (wait.verdict, wait.cause.as_ref().map(|cause| cause.kind))
}

#[track_caller]
pub fn assert_about(found: Option<Rect>, expected: Rect) {
    let is_close =
        |found: Rect| found.grown(16).contains(expected) && expected.grown(16).contains(found);
    assert!(found.is_some_and(is_close), "{found:?} is not about {expected:?}");
}

/// The content goes, a spinner turns, and new content comes at `ready`.
pub fn loading(ready: f64) -> impl Fn(f64) -> Vec<Shape> {
    move |t| match t {
        ..50.0 => page(Some(2)),
        _ if t < ready => [page(None), spinner(Rect::new(300, 300, 18, 18), t, 750.0)].concat(),
        _ => page(Some(3)),
    }
}

/// The content changes at 50 ms, and again at `ready`.
pub fn in_two_stages(ready: f64) -> impl Fn(f64) -> Vec<Shape> {
    move |t| page(Some(2 + u64::from(t >= 50.0) + u64::from(t >= ready)))
}
