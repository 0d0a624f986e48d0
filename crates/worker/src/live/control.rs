//! Runs the user's inputs on a live sandbox, each with the SDK's wait. The next input ends that wait.

use std::convert::Infallible;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
use serde_json::json;
use stillframe_core::{
    pixels::Image,
    rule::{Next, Waiter},
    settings::Settings,
};
use stillframe_messages::{Input, Severity, Target};
use stillframe_protocol::{Command, Point};
use stillframe_session::{Record, Secrets, record};

use super::{
    current::{Stop, report, went_live, with_secrets},
    link::Link,
    sandbox::{Sandbox, Screenshot},
};
use crate::{
    browser::{
        notify,
        socket::Socket,
        timing::{race, within},
    },
    workspace,
};

pub async fn record_sandbox(
    target: &Target,
    inputs: &mut UnboundedReceiver<Input>,
) -> Result<Infallible, Stop> {
    let mut socket = Socket::open(&target.address).await.map_err(Stop::Dropped)?;
    let is_ip = target.sandbox.parse::<std::net::IpAddr>().is_ok();
    let id = Some(target.sandbox.clone()).filter(|id| !id.is_empty() && !is_ip);
    let link = Link::new(&socket, id, &target.secret);
    let (pushes, pushed) = unbounded();
    let work = async {
        let sandbox = Sandbox::join(&link, target, is_ip).await?;
        went_live(&sandbox.recording, true);
        race(sandbox.follow(pushed), take_inputs(&sandbox, inputs)).await
    };
    race(link.listen(&mut socket, pushes), work).await
}

async fn take_inputs(
    sandbox: &Sandbox<'_>,
    inputs: &mut UnboundedReceiver<Input>,
) -> Result<Infallible, Stop> {
    let mut next = inputs.next().await;
    while let Some(input) = next {
        next = perform(sandbox, input, inputs).await?;
        sandbox.measuring_traffic.set(false);
        report(|status| status.is_waiting = false);
        if next.is_none() {
            next = inputs.next().await;
        }
    }
    std::future::pending().await
}

/// Gives the input that interrupted its wait, if one did.
async fn perform(
    sandbox: &Sandbox<'_>,
    input: Input,
    inputs: &mut UnboundedReceiver<Input>,
) -> Result<Option<Input>, Stop> {
    let network = workspace::change(|workspace| workspace.focus.settings.network == Some(true));
    let point = match input {
        Input::Click(at) | Input::DoubleClick(at) | Input::RightClick(at) => Some(at),
        Input::Scroll { at, .. } => {
            // A sandbox scrolls what is under its own pointer.
            sandbox.link.ask(Command::MoveMouse(at)).await.ok();
            Some(at)
        }
        Input::Type(_) | Input::Press(_) => None,
    };
    let (name, label, command) = translate(sandbox, input).await;
    let before = sandbox.look().await?.ok();
    let began = sandbox.time(None);
    let reply = match sandbox.link.ask(command).await {
        Ok(reply) => reply,
        Err(why) => {
            notify(Severity::Error, format!("The sandbox did not take that input: {why}"));
            return Ok(None);
        }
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
        point,
        ..record::Action::default()
    };
    sandbox.recording.push(Record::Action(Box::new(action))).map_err(Stop::Refused)?;

    let settings = Settings { network: Some(network), ..Settings::default() };
    let mut waiter = Waiter::new(settings, name, Some(sandbox.recording.resolution()));
    let pixels = |look: Option<&Screenshot>| Image::decode(&look?.png).ok();
    waiter.look_before(began, pixels(before.as_ref()), None);
    sandbox.measuring_traffic.set(network);
    report(|status| status.is_waiting = true);
    let mut next = waiter.start(t);
    while let Next::Look { after_ms } = next {
        if let Some(interruption) = within(after_ms as u32, inputs.next()).await {
            return Ok(interruption);
        }
        let counters = if network { sandbox.counters().await? } else { None };
        let look = sandbox.look().await?;
        let poll = record::Poll {
            options: serde_json::Value::Null,
            t: look.as_ref().map_or_else(|_| sandbox.time(None), |look| look.t),
            action: id.clone(),
            image: look.as_ref().ok().map(|look| look.path.clone()),
            rx: counters.map(|counters| counters.rx),
            tx: counters.and_then(|counters| counters.tx),
            error: look.as_ref().err().cloned(),
        };
        next = waiter.observe(poll.t, pixels(look.as_ref().ok()), counters);
        sandbox.recording.push(Record::Poll(Box::new(poll))).map_err(Stop::Refused)?;
    }
    Ok(None)
}

/// The SDK's name for the command, a label that never holds typed text, and the request.
async fn translate(sandbox: &Sandbox<'_>, input: Input) -> (&'static str, Option<String>, Command) {
    let label = async |at: Point| {
        Some(control_name(sandbox, at).await.unwrap_or_else(|| format!("at {}, {}", at.x, at.y)))
    };
    match input {
        Input::Click(at) => ("click", label(at).await, Command::LeftClick(at)),
        Input::DoubleClick(at) => ("doubleClick", label(at).await, Command::DoubleClick(at)),
        Input::RightClick(at) => ("rightClick", label(at).await, Command::RightClick(at)),
        Input::Type(text) => {
            with_secrets(|secrets| secrets.typed(&text));
            ("type", None, Command::Write { text, delay: 0.0 })
        }
        Input::Press(keys) => {
            let names: Vec<&str> = keys.iter().map(String::as_str).collect();
            let label = with_secrets(|secrets| secrets.pressed(&names))
                .unwrap_or_else(|| Secrets::default().pressed(&names));
            ("pressKeys", label, Command::Press { keys })
        }
        Input::Scroll { direction, amount, .. } => {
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
    let caption = with_secrets(|secrets| Some(secrets.scrub(reply.out.as_str()?)))??;
    Some(caption.trim().lines().next()?.chars().take(60).collect())
}
