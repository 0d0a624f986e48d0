//! One command on a live sandbox, with its wait, just as the SDK would run it.

use gloo_timers::future::TimeoutFuture;
use serde_json::json;
use stillframe_core::{
    pixels::Image,
    wait::{Next, Settings, Waiter},
};
use stillframe_messages::Input;
use stillframe_protocol::{Command, Point};
use stillframe_session::{Record, record};

use super::{
    Stop, report,
    sandbox::{Look, Sandbox},
};
use crate::workspace;

/// The inner error is the sandbox's refusal of the input.
pub async fn perform(sandbox: &Sandbox<'_>, input: Input) -> Result<Result<(), String>, Stop> {
    let network = workspace::change(|workspace| workspace.focus.settings.network == Some(true));
    let (name, label, command) = translate(sandbox, input).await;
    let before = sandbox.look().await?.ok();
    let began = sandbox.time(None);
    let reply = match sandbox.link.ask(command).await {
        Ok(reply) => reply,
        Err(why) => return Ok(Err(why)),
    };
    let t = sandbox.time(reply.t);
    let id = format!("at-{t}");
    let action = record::Action {
        t,
        command: name.into(),
        id: Some(id.clone()),
        label,
        options: json!({ "redraw": { "enabled": true, "thresholds": { "network": network } } }),
        input_at: Some(reply.began_at.map_or(began, |t| sandbox.time(Some(t)))),
        before: before.as_ref().map(|look| look.path.clone()),
        location: None,
    };
    sandbox.tape.push(Record::Action(Box::new(action))).map_err(Stop::Refused)?;

    let settings = Settings { network: Some(network), ..Settings::default() };
    let mut waiter = Waiter::new(settings, name, Some(sandbox.tape.resolution()));
    let pixels = |look: Option<&Look>| Image::decode(&look?.png).ok();
    waiter.background(began, pixels(before.as_ref()), None);
    sandbox.measuring_traffic.set(network);
    report(|status| status.is_waiting = true);
    let mut next = waiter.start(t);
    while let Next::Look { after_ms } = next {
        TimeoutFuture::new(after_ms as u32).await;
        let counters = if network { sandbox.counters().await? } else { None };
        let look = sandbox.look().await?;
        let poll = record::Poll {
            t: look.as_ref().map_or_else(|_| sandbox.time(None), |look| look.t),
            action: id.clone(),
            image: look.as_ref().ok().map(|look| look.path.clone()),
            rx: counters.map(|counters| counters.rx),
            tx: counters.and_then(|counters| counters.tx),
            error: look.as_ref().err().cloned(),
        };
        next = waiter.observe(poll.t, pixels(look.as_ref().ok()), counters);
        sandbox.tape.push(Record::Poll(Box::new(poll))).map_err(Stop::Refused)?;
    }
    sandbox.measuring_traffic.set(false);
    Ok(Ok(()))
}

/// The SDK's name for the command, a label that never holds typed text, and the request.
async fn translate(sandbox: &Sandbox<'_>, input: Input) -> (&'static str, Option<String>, Command) {
    match input {
        Input::Click { x, y, right } => {
            let at = Point { x, y };
            let label = control_name(sandbox, at).await.unwrap_or_else(|| format!("at {x}, {y}"));
            match right {
                true => ("rightClick", Some(label), Command::RightClick(at)),
                false => ("click", Some(label), Command::LeftClick(at)),
            }
        }
        Input::Type(text) => ("type", None, Command::Write { text, delay: 0.0 }),
        Input::Press(keys) => {
            let is_named = keys.iter().all(|key| key.chars().count() > 1);
            ("pressKeys", is_named.then(|| keys.join(" + ")), Command::Press { keys })
        }
        Input::Scroll { direction, amount } => {
            let label = json!(direction).as_str().map(str::to_owned);
            ("scroll", label, Command::Scroll { direction, amount })
        }
    }
}

/// The caption of the button or link at a point. Only our own sandbox can be asked.
async fn control_name(sandbox: &Sandbox<'_>, Point { x, y }: Point) -> Option<String> {
    sandbox.offset?;
    let expression =
        format!("document.elementFromPoint({x}, {y})?.closest('button, a, summary')?.innerText");
    let reply = sandbox.link.ask(Command::Evaluate { expression }).await.ok()?;
    let caption = reply.out.as_str()?.trim().lines().next()?;
    Some(caption.chars().take(60).collect())
}
