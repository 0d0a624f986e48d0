//! Says what the stage is showing.

use stillframe_core::{
    text,
    text::{count, whole},
};
use stillframe_messages::{FrameRow, Input, Key, Shot};
use yew::{Html, html};

use crate::model::{
    Model,
    session::ShownSession,
    stage::{Against, Tool, View},
};

/// For the earlier picture, and for the current one.
pub fn names(model: &Model, recording: &ShownSession) -> (String, String) {
    let clock = |t: f64| text::clock(t, 3);
    let now = format!("At {}", clock(model.place.playhead));
    if model.view() == View::Runs {
        let name = |key: Option<&Key>| {
            let listing = key.and_then(|key| model.listing_of(key));
            let tags = listing.map(|it| model.suite.tags(it)).filter(|tags| !tags.is_empty());
            tags.map(|tags| tags.join(" · ")).or(key.cloned()).unwrap_or_default()
        };
        return (name(model.place.compared.as_ref()), name(model.key()));
    }
    if let Some(trial) = model.trial() {
        return (format!("Cached {}", model.whereabouts(&trial.cached)), now);
    }
    if model.shows_lookup() {
        let elsewhere = |shot: &&Shot| shot.session != recording.key;
        let source = model
            .stage
            .scene
            .earlier
            .as_ref()
            .filter(elsewhere)
            .map(|shot| format!(" in {}", shot.session));
        return (format!("Cached{}", source.unwrap_or_default()), "Current".into());
    }
    let earlier = match (model.place.against, model.step(), model.shown_poll()) {
        (Against::Before, Some(_), _) => "Before the action".into(),
        (Against::Ready, Some(_), _) => "When ready".into(),
        (.., Some(poll)) if poll.previous.is_none() => "Before the action".into(),
        (.., Some(poll)) if poll.steady.is_some() => "The last frame that changed".into(),
        (.., Some(_)) => format!("Poll {}", model.place.poll.unwrap_or(0)),
        _ => recording
            .frame_before(model.place.playhead)
            .map_or_else(String::new, |frame| format!("At {}", clock(frame.t))),
    };
    (earlier, model.place.poll.map_or(now, |poll| format!("Poll {}", poll + 1)))
}

pub fn caption(model: &Model, recording: &ShownSession) -> Html {
    let text = instruction(model).unwrap_or_else(|| description(model, recording));
    let is_heat = matches!(model.view(), View::Motion | View::Scores);
    html! {<>
        <span class="grow clip" title={text.clone()}>{text}</span>
        if is_heat {
            <span class="row">
                {if model.view() == View::Motion { "once" } else { "0" }}
                <span class="heat-scale" />
                {model.stage.facts.motion.map_or("1".into(), |(peak, _)| count(peak.max(2) as usize, "time"))}
            </span>
        }
    </>}
}

fn instruction(model: &Model) -> Option<String> {
    Some(match (model.stage.tool, &model.stage.gathering) {
        (Some(Tool::Ignore), _) => {
            "Drag over a part of the screen that the wait should not look at.".into()
        }
        (Some(Tool::Element), _) => "Drag a box around the element to cache.".into(),
        _ if !model.is_in_control() => return None,
        (_, Some((Input::Type(text), _))) => {
            format!("Typing {}…", count(text.chars().count(), "character"))
        }
        _ if model.connection.is_waiting => "Waiting for the screen to settle…".into(),
        _ => "Click, type or scroll here. What you type is never written down.".into(),
    })
}

fn alignment(model: &Model, recording: &ShownSession) -> String {
    let (twin, other_t) = model.other_run_time();
    let Some((twin, step)) = twin.and_then(|it| Some((it, recording.outline.steps.get(it.step)?)))
    else {
        return match model.comparison() {
            Some(_) => "The runs have no input in common, so both play from their start.".into(),
            None => "Lining up the other run…".into(),
        };
    };
    let (own, other) = (model.place.playhead - twin.own_t, other_t - twin.other_t);
    let after = |ms: f64| {
        format!("{} {}", text::duration(ms.abs()), if ms < 0.0 { "before" } else { "after" })
    };
    let title = format!("{} {}", step.command, text::gist(&step.label));
    match own - other < 1.0 {
        true => format!("Both {} {title}", after(own)),
        false => format!(
            "{} {title}. The other run went on after {}, and is held there",
            after(own),
            text::duration(other)
        ),
    }
}

/// A rule looks at less than the whole of both pictures, so their own diff would be another figure.
fn as_polled(model: &Model) -> Option<String> {
    let poll =
        model.shown_poll().filter(|it| !it.blind && model.place.against == Against::Previous)?;
    let diff = match (poll.steady, poll.previous, poll.baseline) {
        (Some(steady), ..) => format!("{} px changed", whole(steady.changed_pixels as f64)),
        (_, Some(_), _) => format!("{} % differs", poll.status.diff_from_last),
        (.., Some(_)) => format!("{} % differs", poll.status.diff_from_initial),
        _ => return None,
    };
    Some(format!("{diff}, as the poll measured it"))
}

fn description(model: &Model, recording: &ShownSession) -> String {
    let facts = &model.stage.facts;
    if model.view() == View::Runs {
        return alignment(model, recording);
    }
    if let Some(fault) = &facts.fault {
        return fault.clone();
    }
    if let Some((_, frames)) = facts.motion {
        let (from, to) = model.motion_range();
        let (from, to) = (text::clock(from, 1), text::clock(to, 1));
        return format!(
            "Where {} changed, {from} to {to}. Shift-drag the timeline for another range.",
            count(frames as usize, "frame")
        );
    }
    if model.view() == View::Scores {
        return "How well the cached element matches at each place.".into();
    }
    let difference =
        facts.difference.map(|(pixels, share)| match (pixels, facts.changed.is_empty()) {
            (0, false) => "Changed too faintly for pixelmatch to count".into(),
            _ => format!("{} px differ ({})", whole(pixels as f64), text::percent(share * 100.0)),
        });
    let difference = as_polled(model).or(difference);
    if model.view().compares() || model.shows_lookup() {
        return format!(
            "{} · {}",
            difference.unwrap_or_else(|| "Nothing to compare with".into()),
            facts.size
        );
    }
    let frames = recording.frames_until(model.place.playhead);
    let mut parts = vec![format!(
        "Frame {} of {}",
        whole(frames.len().max(1) as f64),
        whole(recording.tracks().frames.len() as f64)
    )];
    if let Some(frame) = frames.last().filter(|frame| model.place.playhead > frame.until + 50.0) {
        let kind = if frame.is(FrameRow::LOOK) { "a screenshot from" } else { "capture stopped" };
        parts
            .push(format!("{kind} {} earlier", text::duration(model.place.playhead - frame.until)));
    }
    parts.push(facts.size.to_string());
    parts.extend(difference);
    parts.join(" · ")
}
