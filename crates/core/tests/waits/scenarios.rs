//! Seeded sessions: some effect of a click, among some ambient motion and background traffic.

use fastrand::Rng;
use stillframe_core::geometry::Rect;

use crate::drawing::{Shape::*, *};

type Layer = Box<dyn Fn(f64) -> Vec<Shape>>;

pub struct Scenario {
    pub name: String,
    pub film: Film,
    /// After the action, the first frame with the final content.
    pub ready: f64,
}

pub const EFFECTS: u64 = 14;
const AMBIENTS: u64 = 9;

impl Scenario {
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (effect_name, effect, mut packets) = effect(seed % EFFECTS, random);
        let (ambient_name, ambient) = ambient(random.u64(..AMBIENTS + 3), random);
        let (traffic_name, noise) = background_traffic(random);
        packets.extend(noise);
        let last = effect(6500.0);
        let ticks = (0..=130).rev().map(|tick| f64::from(tick) * 50.0);
        let ready = ticks.take_while(|&t| effect(t) == last).last().unwrap();
        let page = |t: f64| {
            // A backdrop lies over the ambient motion too.
            let (over, under): (Vec<_>, Vec<_>) =
                effect(t).into_iter().partition(|s| matches!(s, Shade(..)));
            [under, ambient(t + ACTION_AT), over].concat()
        };
        let name = format!("{seed}: {effect_name}, {ambient_name}, {traffic_name}");
        Self { name, film: Film::of(page).with_traffic(packets), ready }
    }
}

fn between(random: &mut Rng, least: u32, most: u32) -> f64 {
    random.u32(least..=most).into()
}

fn ease_out(t: f64, duration: f64) -> f64 {
    1.0 - (1.0 - (t / duration).clamp(0.0, 1.0)).powi(3)
}

fn with(extra: impl IntoIterator<Item = Shape>) -> Vec<Shape> {
    page(Some(2)).into_iter().chain(extra).collect()
}

fn effect(kind: u64, random: &mut Rng) -> (&'static str, Layer, Vec<Packet>) {
    let (quick, slow) = (between(random, 150, 500), between(random, 900, 2800));
    let pause = between(random, 500, 1600);
    let (request_size, answer_size) = (between(random, 500, 2000), between(random, 600, 150_000));
    let fetch = |sent: f64, shown: f64| {
        request(ACTION_AT + sent, request_size, ACTION_AT + shown - 40.0, answer_size)
    };
    let (side, grey, period) =
        (random.u32(16..100), random.u8(205..243), between(random, 600, 1300));
    let none = Vec::new();
    match kind {
        0 => ("instant", Box::new(in_two_stages(0.0)), none),
        1 => ("nothing", Box::new(|_| page(Some(2))), none),
        2 => (
            "tick",
            Box::new(|t| with((t > 0.0).then_some(Fill(Rect::new(180, 130, 13, 13), BLUE)))),
            none,
        ),
        3 => (
            "faint",
            Box::new(|t| with((t > 0.0).then_some(Shade(Rect::new(40, 250, 560, 30), 14)))),
            none,
        ),
        4 => {
            let fade =
                move |t: f64| with([Shade(SCREEN.bounds(), (128.0 * ease_out(t, quick)) as u8)]);
            ("fade", Box::new(fade), none)
        }
        5 => {
            let top = move |t: f64| 576 - (380.0 * ease_out(t, slow * 0.7)).round() as u32;
            ("slide", Box::new(move |t| with([Picture(Rect::new(30, top(t), 500, 380), 5)])), none)
        }
        6 => {
            let turning =
                move |t| [page(None), spinner(Rect::new(250, 300, side, side), t, period)].concat();
            let layer =
                move |t| if t > 0.0 && t < slow { turning(t) } else { in_two_stages(0.0)(t) };
            ("spinner", Box::new(layer), fetch(20.0, slow))
        }
        7 => {
            let bars = [page(None), skeleton(CONTENT, grey)].concat();
            let layer =
                move |t| if t > 0.0 && t < slow { bars.clone() } else { in_two_stages(0.0)(t) };
            ("skeleton", Box::new(layer), fetch(20.0, slow))
        }
        8 => {
            let (first, second) = (quick + 300.0, quick + 300.0 + pause);
            let lower = Rect::new(40, 380, 560, 160);
            let layer = move |t: f64| match t {
                ..=0.0 => page(Some(2)),
                _ if t < first => [page(None), skeleton(CONTENT, grey)].concat(),
                _ if t < second => {
                    [page(None), vec![Text(Rect::new(40, 200, 560, 160), 3)], skeleton(lower, grey)]
                        .concat()
                }
                _ => page(Some(3)),
            };
            ("stages", Box::new(layer), [fetch(20.0, first), fetch(first + 10.0, second)].concat())
        }
        9 => {
            let shown = 200.0 + quick + 150.0;
            let layer = move |t: f64| {
                let letters = (t / 50.0).clamp(0.0, 4.0) as u32;
                let since_key = t - f64::from(letters) * 50.0;
                let caret = Fill(Rect::new(202 + letters * 9, 127, 1, 18), INK);
                let caret = (since_key.rem_euclid(1000.0) < 500.0 && t < 0.0).then_some(caret);
                let list = (t >= shown).then_some(Picture(Rect::new(200, 160, 240, 120), 7));
                with(
                    [Text(Rect::new(200, 130, 7 + letters * 9, 12), 9)]
                        .into_iter()
                        .chain(caret)
                        .chain(list),
                )
            };
            ("typing", Box::new(layer), fetch(100.0 + quick, shown))
        }
        10 => {
            let width = move |t: f64| (t.clamp(0.0, slow) / 20.0) as u32;
            (
                "progress",
                Box::new(move |t| with([Fill(Rect::new(200, 130, width(t), 12), BLUE)])),
                none,
            )
        }
        11 => {
            let layer = move |t: f64| {
                let pressed = (t > 0.0).then_some(Fill(BUTTON, INK));
                page(Some(2 + u64::from(t >= slow))).into_iter().chain(pressed).collect()
            };
            ("late page", Box::new(layer), fetch(20.0, slow))
        }
        12 => {
            let tip = move |t: f64| {
                Shade(Rect::new(160, 110, 150, 30), (220.0 * ease_out(t - quick, 150.0)) as u8)
            };
            ("tooltip", Box::new(move |t| with([tip(t)])), none)
        }
        _ => {
            let layer = move |t: f64| {
                let turning = spinner(Rect::new(160, 128, 18, 18), t, period);
                let saved = Picture(Rect::new(200, 120, 300, 36), 8);
                with(if t >= slow {
                    vec![saved]
                } else if t > 0.0 {
                    turning
                } else {
                    Vec::new()
                })
            };
            ("button spinner", Box::new(layer), fetch(20.0, slow))
        }
    }
}

fn ambient(kind: u64, random: &mut Rng) -> (&'static str, Layer) {
    let phase = between(random, 0, 3000);
    let beat = move |t: f64, period: f64| ((t + phase) / period) as u64;
    let panel = Rect::new(random.u32(625..700), random.u32(80..300), 300, 160);
    let (blink, turn) = (between(random, 400, 800), between(random, 1500, 4000));
    match kind {
        0 => {
            let digit = |place: u32, value: u64| Text(Rect::new(900 + place * 9, 16, 8, 12), value);
            let seconds = move |t| beat(t, 1000.0) + 55;
            (
                "clock",
                Box::new(move |t| {
                    vec![digit(0, seconds(t) / 60), digit(2, seconds(t) / 10), digit(3, seconds(t))]
                }),
            )
        }
        1 => (
            "light",
            Box::new(move |t| {
                vec![Fill(Rect::new(980, 70, 12, 12), [200, (beat(t, blink) % 2 * 200) as u8, 0])]
            }),
        ),
        2 => (
            "caret",
            Box::new(move |t| vec![Fill(Rect::new(400, 14, (beat(t, 530.0) % 2) as u32, 18), INK)]),
        ),
        3 => ("video", Box::new(move |t| vec![Picture(panel, beat(t, 50.0) % 23)])),
        4 => ("banner", Box::new(move |t| vec![Picture(panel, beat(t, turn) % 3)])),
        5 => {
            let layer = move |t: f64| {
                let shown = (300.0 * ease_out((t + phase) % turn, 500.0)).round() as u32;
                let entering = Rect::new(panel.right() - shown, panel.y, shown, panel.height);
                vec![Picture(panel, beat(t, turn) % 3), Picture(entering, (beat(t, turn) + 1) % 3)]
            };
            ("carousel", Box::new(layer))
        }
        6 => {
            let offset = move |t: f64| (((t + phase) % turn / turn - 0.5).abs() * 520.0) as u32;
            (
                "ball",
                Box::new(move |t| {
                    vec![Fill(Rect::new(panel.x + offset(t), panel.y, 30, 30), BLUE)]
                }),
            )
        }
        7 => {
            let gaps = std::iter::repeat_with(|| between(random, 300, 1100));
            let ticks: Vec<f64> =
                gaps.take(30).scan(0.0, |t, gap| Some(std::mem::replace(t, *t + gap))).collect();
            let price = move |t| ticks.partition_point(|&tick| tick <= t) as u64;
            ("ticker", Box::new(move |t| vec![Text(Rect::new(800, 500, 60, 12), price(t))]))
        }
        8 => ("busy icon", Box::new(move |t| spinner(Rect::new(panel.x, 60, 24, 24), t, 1000.0))),
        _ => ("no ambient motion", Box::new(|_| Vec::new())),
    }
}

fn background_traffic(random: &mut Rng) -> (&'static str, Vec<Packet>) {
    let times = |every: u32, first: u32| (first..8500).step_by(every as usize).map(f64::from);
    let first = random.u32(1..900);
    match random.u8(..4) {
        0 => ("a silent network", Vec::new()),
        1 => (
            "a heartbeat",
            times(1000, first).flat_map(|t| request(t, 150.0, t + 40.0, 210.0)).collect(),
        ),
        2 => (
            "a trickle",
            times(50, 1).map(|t| (t, between(random, 0, 120), between(random, 0, 120))).collect(),
        ),
        _ => (
            "uploads",
            times(250, first % 250)
                .map(|t| (t, between(random, 300, 900), between(random, 8000, 30_000)))
                .collect(),
        ),
    }
}
