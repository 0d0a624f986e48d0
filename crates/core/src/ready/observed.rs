//! All that changed on the screen and the network around a step, before anything is concluded.

use super::findings::{Doubt, OddFrame};
use crate::{
    frames::Paused,
    measure::{
        footage::{Footage, STALE_MS, Span, input_time},
        history::{BURST_GAP_MS, Change, History, LIGHTEST_CHANGE},
        meter::Meter,
        traffic::{Activity, Traffic},
    },
    timeline::{Call, Frame, Timeline},
};

/// After this much stillness, with no request open, a change is not the action's. It is a second
/// more than the SDK would ever wait.
pub(super) const UNRELATED_MS: f64 = 6000.0;
/// The longest pause between two stages of one effect, unless they wait for a request.
pub(super) const LONGEST_PAUSE_MS: f64 = 2500.0;
/// An answer reaches the screen within this time.
pub(crate) const PAINT_MS: f64 = 500.0;
/// How finely traffic is followed: twice as often as `steady` looks.
const NETWORK_STEP_MS: f64 = 50.0;
/// How many samples from before the input show the background traffic: `steady`'s longest look.
const BACKGROUND_STEPS: u32 = 30;
/// Bounds the work where an input is said to be long before its action. A step lasts 60 s at most.
const MOST_STEPS: u32 = 1400;

/// A time in which a request was open or an answer arriving.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Busy {
    pub from: f64,
    pub to: f64,
    pub rx: f64,
    /// When its last request went out.
    pub sent_at: f64,
}

#[derive(Default)]
pub(super) struct Observed {
    pub history: History,
    pub changes: Vec<Change>,
    /// Times at which the screen may have changed unseen, and why.
    pub doubts: Vec<(f64, f64, Doubt)>,
    pub seen_from: Option<f64>,
    pub seen_until: f64,
    /// Those of all actions near the step, and of calls that can change the screen, in order.
    pub inputs: Vec<f64>,
    pub busy: Vec<Busy>,
    pub knows_network: bool,
    /// Whether requests were counted, and not only inferred from bytes.
    pub is_counted: bool,
    /// When answers arrived.
    answers: Vec<f64>,
}

impl Observed {
    pub fn of(
        meter: &mut Meter,
        timeline: &Timeline,
        footage: &Footage,
        span: Span,
    ) -> Result<Self, Paused> {
        let actions = &timeline.actions;
        let first = actions.partition_point(|action| action.t < span.from).saturating_sub(1);
        let inputs = (first..actions.len()).map(|step| input_time(timeline, step));
        let others = timeline.calls_between(span.from, span.to).iter().filter_map(Call::acted_at);
        let inputs = inputs.take_while(|&input| input <= span.to).chain(others).collect();
        let knows_network = !timeline.network.is_empty();
        let mut observed = Self { inputs, knows_network, ..Self::default() };
        observed.inputs.sort_by(f64::total_cmp);
        observed.watch_screen(meter, timeline, footage, span)?;
        if knows_network {
            observed.watch_network(timeline, span);
        }
        Ok(observed)
    }

    /// Whether capture stopped before the step did.
    pub fn is_cut_short(&self, span: Span) -> bool {
        self.seen_until < span.end() - STALE_MS
    }

    /// When the answer came that a change between these times may show.
    pub fn answer_before(&self, from: f64, to: f64) -> Option<f64> {
        let mut answers = self.answers.iter().copied();
        answers.rfind(|t| (from - PAINT_MS..=to + NETWORK_STEP_MS).contains(t))
    }

    fn watch_screen(
        &mut self,
        meter: &mut Meter,
        timeline: &Timeline,
        footage: &Footage,
        span: Span,
    ) -> Result<(), Paused> {
        // The last frame that differed. Comparing with it adds up a slow fade.
        let mut anchor: Option<Frame> = None;
        let mut broken = None::<Doubt>;
        for shot in &footage.shots {
            let frame = shot.frame;
            let at_ms = frame.t - span.start;
            if !meter.is_readable(frame.image)? {
                broken.get_or_insert(Doubt::BrokenFrame { at_ms });
                continue;
            }
            let (from, to) = (self.seen_until.min(frame.t), frame.t);
            self.seen_from.get_or_insert(to.max(span.from));
            self.seen_until = shot.until;
            self.doubts.extend(broken.take().map(|why| (from, to, why)));
            let Some(earlier) = anchor.filter(|anchor| anchor.source == frame.source) else {
                let why = Doubt::OtherSource { from_ms: at_ms };
                self.doubts.extend(anchor.replace(frame).map(|_| (from, to, why)));
                continue;
            };
            let (lossy, screen) = (earlier.lossy || frame.lossy, timeline.resolution_at(to));
            let motion = meter.motion(earlier.image, frame.image, lossy, screen)?;
            let Some(motion) = motion.filter(|motion| !motion.patches.is_empty()) else { continue };
            anchor = Some(frame);
            let is_resized = timeline.resolution_at(earlier.t) != screen;
            if let Some(size) = motion.resized.filter(|_| !is_resized) {
                self.doubts.push((from, to, Doubt::OtherSize(OddFrame { t: to, size })));
                continue;
            }
            for &patch in &motion.patches {
                self.changes.extend(self.history.add(from, to, patch, LIGHTEST_CHANGE));
            }
        }
        self.doubts.extend(broken.map(|why| (self.seen_until, f64::INFINITY, why)));
        Ok(())
    }

    fn watch_network(&mut self, timeline: &Timeline, span: Span) {
        let mut traffic = Traffic::default();
        for before in (0..=BACKGROUND_STEPS).rev() {
            let t = span.input.next_down() - f64::from(before) * NETWORK_STEP_MS;
            timeline.network_at(t).inspect(|&sample| traffic.background(t, sample.into()));
        }
        traffic.start();
        let mut was_busy = false;
        let ticks = ((span.to - span.input) / NETWORK_STEP_MS).ceil() as u32;
        for tick in 0..=ticks.min(MOST_STEPS) {
            let t = span.input + f64::from(tick) * NETWORK_STEP_MS;
            let Some(sample) = timeline.network_at(t) else { continue };
            let flow = traffic.observe(t, sample.into(), UNRELATED_MS);
            self.answers.extend(flow.is_answer.then_some(t));
            let (is_busy, to) = (traffic.activity != Activity::Idle, t + NETWORK_STEP_MS);
            match self.busy.last_mut().filter(|last| was_busy || t - last.to <= BURST_GAP_MS) {
                Some(last) if is_busy => {
                    let sent_at = if flow.is_request { t } else { last.sent_at };
                    *last = Busy { to, rx: last.rx + flow.rx, sent_at, ..*last };
                }
                None if is_busy && t < span.horizon => {
                    self.busy.push(Busy { from: t, to, rx: flow.rx, sent_at: t });
                }
                None if t >= span.horizon => break,
                _ => {}
            }
            (was_busy, self.is_counted) = (is_busy, traffic.is_counted());
        }
    }
}
