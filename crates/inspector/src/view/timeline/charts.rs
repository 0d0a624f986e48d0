//! The ruler, the filmstrip and the charts of diffs and traffic.

use stillframe_core::{text, timeline::ImageId};
use stillframe_messages::{FrameRow, Tracks, TrafficRow};

use super::{layout::Track, pen::Pen};
use crate::model::{Model, session::ShownSession};

/// Screenshots further apart than this leave a hole worth marking.
const UNSEEN_MS: f64 = 750.0;

pub fn grid(pen: &Pen, model: &Model) {
    let interval = pen.axis.tick_interval(pen.width / 90.0);
    let decimals = (3.0 - interval.log10().floor()).max(0.0) as usize;
    let ticks = || {
        ((pen.axis.from / interval) as u64..=(pen.axis.to / interval) as u64)
            .map(|tick| tick as f64 * interval)
    };
    pen.ink("line", 0.55);
    ticks().for_each(|t| pen.fill((pen.x(t), 0.0), (pen.x(t), pen.height)));
    pen.layout.ticks().iter().filter(|it| !it.is_fine).for_each(|tick| pen.rule(pen.y(tick.y)));
    pen.ink("line", 1.0);
    pen.layout.tracks().skip(1).for_each(|track| pen.rule(pen.top(track)));
    pen.ink("muted", 1.0);
    ticks().for_each(|t| {
        pen.text(&text::clock(t, decimals), pen.x(t) + 5.0, pen.y(pen.layout.y(Track::Ruler, 0.48)))
    });
    let rule = &model.settings().testdriver;
    pen.ink("line-strong", 1.0);
    pen.rule(pen.y(pen.layout.y_from_rate(0.0, 1.0)));
    for (track, z) in [(Track::Score, rule.stable_z), (Track::TrafficScore, rule.network_z)] {
        if pen.layout.has(track) {
            pen.rule(pen.y(pen.layout.y_from_z(track, z)));
        }
    }
}

/// Those in sight, and one more on either side.
fn visible<'a, T>(pen: &Pen, rows: &'a [T], time: fn(&T) -> f64) -> &'a [T] {
    let from = rows.partition_point(|row| time(row) < pen.axis.from).saturating_sub(1);
    &rows[from..(rows.partition_point(|row| time(row) <= pen.axis.to) + 1).min(rows.len())]
}

/// Gives the images that it shows or would like to.
pub fn filmstrip(pen: &Pen, recording: &ShownSession) -> Vec<ImageId> {
    let (top, bottom) = (pen.top(Track::Filmstrip) + 3.0, pen.bottom(Track::Filmstrip) - 2.0);
    let screen = recording.outline.resolution;
    let width =
        ((bottom - top) * f64::from(screen.width) / f64::from(screen.height)).clamp(24.0, 160.0);
    // Slots are fixed in time, so a pan or a live screen reuses their pictures.
    let slot_ms = (width + 3.0) / pen.width * pen.axis.span();
    let grain = slot_ms.log2().floor().exp2() / 2.0;
    let mut wanted = Vec::new();
    for slot in (pen.axis.from / slot_ms) as u64
        ..=(pen.axis.to.min(recording.tracks().end) / slot_ms) as u64
    {
        let t = slot as f64 * slot_ms;
        let Some(frame) = recording.frame_at((t / grain).ceil() * grain) else { break };
        let x = pen.x(t).round() + 1.0;
        pen.ink("line", 1.0);
        pen.fill((x - 1.0, top - 1.0), (x + width + 1.0, bottom + 1.0));
        if let Some(Some(picture)) = recording.thumbnails.get(&frame.image()) {
            let scale = (width / f64::from(picture.width()))
                .min((bottom - top) / f64::from(picture.height()));
            let (w, h) = (f64::from(picture.width()) * scale, f64::from(picture.height()) * scale);
            let (x, y) = (x + (width - w) / 2.0, f64::midpoint(top, bottom) - h / 2.0);
            pen.context.draw_image_with_image_bitmap_and_dw_and_dh(picture, x, y, w, h).ok();
        }
        if !wanted.contains(&frame.image()) {
            wanted.push(frame.image());
        }
    }
    wanted
}

/// Time of which nothing is known, broken frames and changes of size.
pub fn flaws(pen: &Pen, recording: &ShownSession) {
    let frames = visible(pen, &recording.tracks().frames, |frame| frame.t);
    let (top, bottom) = (pen.top(Track::Diff) + 1.0, pen.bottom(Track::Diff));
    let nexts = frames.iter().skip(1).map(|next| next.t).chain([recording.tracks().end]);
    let (mut free_from, mut labelled_to) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (frame, next) in frames.iter().zip(nexts) {
        let least = if frame.is(FrameRow::LOOK) { UNSEEN_MS } else { 1.0 };
        let (tone, from, label) = match frame {
            _ if frame.is(FrameRow::BROKEN) => ("bad", frame.t, "missing or broken frame".into()),
            _ if frame.is(FrameRow::RESIZED) => {
                ("warn", next, format!("size changed to {}", recording.screen_at(frame.t)))
            }
            _ if next - frame.until > least => ("muted", frame.until, "not captured".into()),
            _ => continue,
        };
        let (left, right) = (pen.x(from), pen.x(next));
        let start = if tone == "muted" { left } else { pen.x(frame.t) };
        if start.max(right) < free_from || (tone == "muted" && right - left < 3.0) {
            continue;
        }
        free_from = start.max(right) + 1.0;
        pen.ink(tone, 0.25);
        pen.stripes((left, top), (right, bottom));
        pen.ink(tone, 1.0);
        if tone != "muted" {
            pen.fill((start, pen.top(Track::Filmstrip)), (start + 2.0, bottom));
        }
        if start.max(0.0) > labelled_to && (tone != "muted" || right - left > 90.0) {
            pen.text(&label, start.max(0.0) + 6.0, top + 8.0);
            labelled_to = start.max(0.0) + 150.0;
        }
    }
    if let Some(failure) = &recording.outline.failure {
        let x = pen.x(failure.t);
        pen.ink("bad", 1.0);
        pen.fill((x, 0.0), (x, pen.height));
        pen.text("test failed", x + 5.0, pen.top(Track::Diff) + 8.0);
    }
}

/// `is_other_run` draws them as a shadow of the run that is being compared with.
pub fn measurements(pen: &Pen, tracks: &Tracks, is_other_run: bool) {
    let ink = |colour, opacity: f64| {
        if is_other_run { pen.ink("text", 0.3) } else { pen.ink(colour, opacity) }
    };
    let frames = visible(pen, &tracks.frames, |frame| frame.t);
    let thickness = (pen.width / frames.len().max(1) as f64 / 3.0).clamp(1.0, 3.0).round();
    let lefts: Vec<f64> = frames.iter().map(|frame| pen.x(frame.t)).collect();
    let frame_bars = |base, value: fn(&FrameRow) -> f32, y: &dyn Fn(f64) -> f64| {
        pen.bars(
            base,
            &mut frames
                .iter()
                .zip(&lefts)
                .map(|(frame, &left)| (left, left + thickness, value(frame))),
            y,
        );
    };
    // A change that rounds to 0 % still gets a stub.
    let percent = |frame: &FrameRow| match frame.percent {
        0.0 if frame.is(FrameRow::MOVED) => 0.006,
        0.0 => f32::NAN,
        percent => percent,
    };
    ink("diff", 0.75);
    frame_bars(pen.layout.bottom(Track::Diff), percent, &|percent| {
        pen.layout.y_from_percent(percent)
    });

    let traffic = visible(pen, &tracks.traffic, |row| row.t);
    let traffic_bars = |base, value: fn(&TrafficRow) -> f32, y: &dyn Fn(f64) -> f64| {
        let moved = traffic.iter().filter(|row| row.rx > 0.0 || row.tx > 0.0);
        pen.bars(
            base,
            &mut moved
                .map(|row| (pen.x(row.from).min(pen.x(row.t) - 2.0), pen.x(row.t), value(row))),
            y,
        );
    };
    ink("rx", 0.85);
    traffic_bars(
        pen.layout.y_from_rate(0.0, 1.0),
        |row| if row.rx > 0.0 { row.rx } else { f32::NAN },
        &|rate| pen.layout.y_from_rate(rate, 1.0),
    );
    ink("tx", 0.85);
    traffic_bars(
        pen.layout.y_from_rate(0.0, 1.0),
        |row| if row.tx > 0.0 { row.tx } else { f32::NAN },
        &|rate| pen.layout.y_from_rate(rate, -1.0),
    );
    if is_other_run {
        return;
    }
    if pen.layout.has(Track::Score) {
        pen.ink("z", 0.6);
        frame_bars(pen.layout.y_from_z(Track::Score, 0.0), |frame| frame.z, &|z| {
            pen.layout.y_from_z(Track::Score, z)
        });
        pen.ink("rx", 0.6);
        traffic_bars(pen.layout.y_from_z(Track::TrafficScore, 0.0), |row| row.rx_z, &|z| {
            pen.layout.y_from_z(Track::TrafficScore, z)
        });
        pen.ink("tx", 0.6);
        traffic_bars(pen.layout.y_from_z(Track::TrafficScore, 0.0), |row| row.tx_z, &|z| {
            pen.layout.y_from_z(Track::TrafficScore, z)
        });
    }
    pen.ink("rx", 0.12);
    let untils = traffic.iter().skip(1).map(|row| row.t).chain([tracks.end]);
    let in_flight = traffic.iter().zip(untils).filter(|(row, _)| row.pending > 0.0);
    pen.bars(
        pen.layout.bottom(Track::Traffic),
        &mut in_flight.map(|(row, until)| (pen.x(row.t), pen.x(until), 1.0)),
        &|_| pen.layout.top(Track::Traffic),
    );
}
