//! All that changed on the screen and the network around a step, before anything is concluded.

use super::{
    ambient::AmbientFinder,
    findings::{Ambient, AmbientKind, Doubt},
};
use crate::{
    frames::Paused,
    geometry::Size,
    measure::{
        footage::{Footage, Span, input_time},
        meter::Meter,
        movers::{BACKGROUND_MS, BURST_GAP_MS, Carets, Change, Mask},
        traffic::{Activity, Traffic},
    },
    timeline::{Frame, Timeline},
};

/// After this much stillness, with no request open, a change is not the action's. It is a second
/// more than the SDK would ever wait.
pub(crate) const UNRELATED_MS: f64 = 6000.0;
/// The longest pause between two repaints of one fade: six frames of a 60 Hz display.
const FADE_STEP_MS: f64 = 100.0;
/// How finely traffic is followed: twice as often as `steady` looks.
const NETWORK_STEP_MS: f64 = 50.0;

/// A time in which a request was open or an answer arriving.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Busy {
    pub from: f64,
    pub to: f64,
    pub rx: f64,
}

#[derive(Default)]
pub(crate) struct Observed {
    pub changes: Vec<Change>,
    carets: Vec<Change>,
    /// Times at which the screen may have changed unseen, and why.
    pub doubts: Vec<(f64, f64, Doubt)>,
    /// Frames since the last clear change.
    faint_frames: u32,
    pub seen_from: Option<f64>,
    pub seen_until: f64,
}

impl Observed {
    /// The last repaints of an eased fade are too faint to tell from noise, except that they
    /// follow straight on.
    fn continue_fade(&mut self, t: f64) {
        let last = self.changes.chunk_by(|a, b| a.to == b.to).next_back().unwrap_or_default();
        let fading = last.iter().filter(|change| change.to < t && t - change.to <= FADE_STEP_MS);
        let continued: Vec<Change> =
            fading.map(|&change| Change { from: t, to: t, ..change }).collect();
        self.changes.extend(continued);
    }
}

pub(crate) fn observe(
    meter: &mut Meter,
    timeline: &Timeline,
    footage: &Footage,
    span: Span,
) -> Result<Observed, Paused> {
    let mut observed = Observed::default();
    let mut carets = Carets::default();
    // The last frame that differed. Comparing with it adds up a slow fade.
    let mut anchor: Option<Frame> = None;
    let (mut broken, mut last_image) = (None::<Doubt>, None);
    for shot in &footage.shots {
        let frame = shot.frame;
        let at_ms = frame.t - span.start;
        let previous = last_image.replace(frame.image);
        if !meter.is_readable(frame.image)? {
            broken.get_or_insert(Doubt::BrokenFrame { at_ms });
            continue;
        }
        let (from, to) = (observed.seen_until.min(frame.t), frame.t);
        observed.seen_from.get_or_insert(to.max(span.from));
        observed.seen_until = shot.until;
        observed.doubts.extend(broken.take().map(|why| (from, to, why)));
        let Some(earlier) = anchor.filter(|anchor| anchor.source == frame.source) else {
            let why = Doubt::OtherSource { from_ms: at_ms };
            observed.doubts.extend(anchor.replace(frame).map(|_| (from, to, why)));
            continue;
        };
        let (lossy, screen) = (earlier.lossy || frame.lossy, timeline.resolution_at(to));
        let Some(motion) = meter.motion(earlier.image, frame.image, lossy, screen)? else {
            continue;
        };
        if motion.regions.is_empty()
            && !lossy
            && !frame.look
            && previous != Some(frame.image)
            && from == to
            && observed.faint_frames < 4
        {
            observed.faint_frames += 1;
            observed.continue_fade(to);
        }
        for region in &motion.regions {
            (anchor, observed.faint_frames) = (Some(frame), 0);
            let change = Change { from, to, bounds: region.bounds };
            match carets.is_caret(to, region.bounds, motion.grain) {
                true => observed.carets.push(change),
                false => observed.changes.push(change),
            }
        }
    }
    observed.doubts.extend(broken.map(|why| (observed.seen_until, f64::INFINITY, why)));
    Ok(observed)
}

pub(crate) fn find_ambient(
    timeline: &Timeline,
    observed: &Observed,
    span: Span,
    screen: Size,
) -> (Vec<Mask>, Vec<Ambient>) {
    let actions = &timeline.actions;
    let first = actions.partition_point(|action| action.t < span.from).saturating_sub(1);
    let inputs = (first..actions.len()).map(|step| input_time(timeline, step));
    let mut inputs: Vec<f64> = inputs.take_while(|&input| input <= span.to).collect();
    inputs.sort_by(f64::total_cmp);
    let (seen_from, seen_until) = (observed.seen_from.unwrap_or(0.0), observed.seen_until);
    let finder = AmbientFinder { span, inputs: &inputs, seen_from, seen_until, screen };

    let (masks, mut ambient) = finder.find(&observed.changes);
    let is_alone = |blink: &Change| {
        let changes = &observed.changes[observed.changes.partition_point(|c| c.to < blink.to)..];
        let mut at_once = changes.iter().take_while(|change| change.to == blink.to);
        at_once.all(|change| change.bounds.intersection(blink.bounds.grown(64)).is_none())
    };
    let nearby = span.input - BACKGROUND_MS..span.horizon;
    for caret in observed.carets.iter().filter(|caret| nearby.contains(&caret.to)) {
        let is_known = ambient.iter().any(|known| known.region.grown(2).contains(caret.bounds));
        let blinks = observed.carets.iter().filter(|other| other.bounds == caret.bounds);
        if !is_known && blinks.filter(|blink| is_alone(blink)).count() > 1 {
            ambient.push(Ambient { region: caret.bounds, kind: AmbientKind::Caret });
        }
    }
    (masks, ambient)
}

pub(crate) fn find_requests(timeline: &Timeline, span: Span) -> Vec<Busy> {
    let mut busy: Vec<Busy> = Vec::new();
    if timeline.network.is_empty() {
        return busy;
    }
    let mut traffic = Traffic::default();
    for before in (0..=(1500.0 / NETWORK_STEP_MS) as u32).rev() {
        let t = span.input.next_down() - f64::from(before) * NETWORK_STEP_MS;
        timeline.network_at(t).inspect(|&sample| traffic.background(t, sample.into()));
    }
    traffic.start();
    let mut was_busy = false;
    for tick in 0..=((span.to - span.input).min(70_000.0) / NETWORK_STEP_MS).ceil() as u32 {
        let t = span.input + f64::from(tick) * NETWORK_STEP_MS;
        let Some(sample) = timeline.network_at(t) else { continue };
        let (activity, delta) = traffic.observe(t, sample.into(), UNRELATED_MS);
        let is_busy = activity != Activity::Idle;
        match busy.last_mut().filter(|last| was_busy || t - last.to <= BURST_GAP_MS) {
            Some(last) if is_busy => (last.to, last.rx) = (t + NETWORK_STEP_MS, last.rx + delta.rx),
            None if is_busy && t < span.horizon => {
                busy.push(Busy { from: t, to: t + NETWORK_STEP_MS, rx: delta.rx });
            }
            None if t >= span.horizon => break,
            _ => {}
        }
        was_busy = is_busy;
    }
    busy
}
