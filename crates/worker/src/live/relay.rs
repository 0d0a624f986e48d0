//! Follows the tests that stream their sessions to the `stillframe` program.

use std::collections::HashSet;

use serde_json::Value;
use stillframe_core::timeline::Call;
use stillframe_messages::{Event, Severity};
use stillframe_session::{Record, record};
use wasm_bindgen_futures::spawn_local;

use super::{current::desktop_recording, recording::LiveRecording};
use crate::{
    browser::{
        notify, post,
        socket::{Message, Socket},
    },
    import::announce_library,
    workspace,
};

/// `address` lists the recordings; each one is under it, by its id.
pub async fn follow_all(address: String) {
    let Ok(mut list) = Socket::open(&address).await else { return };
    let mut followed = HashSet::new();
    while let Ok(Some(Message::Text(text))) = list.next().await {
        let listed: Value = serde_json::from_str(&text).unwrap_or_default();
        let entries = listed["recordings"].as_array().into_iter().flatten();
        let tests =
            entries.filter_map(|entry| Some((entry["id"].as_u64()?, entry["live"] == true)));
        for (id, is_running) in tests.filter(|&(id, _)| followed.insert(id)) {
            let address = address.replacen('?', &format!("/{id}?"), 1);
            spawn_local(async move {
                if let Err(why) = follow(&address, id, is_running).await {
                    notify(Severity::Error, format!("A running test could not be followed. {why}"));
                }
            });
        }
    }
}

async fn follow(address: &str, id: u64, is_running: bool) -> Result<(), String> {
    let mut socket = Socket::open(address).await?;
    let parse =
        |line: &str| serde_json::from_str::<Record>(line).map_err(|error| error.to_string());
    let Some(Message::Text(first)) = socket.next().await? else { return Ok(()) };
    let Record::Session(header) = parse(&first)? else {
        return Err("It sent no `session` line.".into());
    };
    let recording = LiveRecording::start(*header, Some(format!("test-{id}"))).await?;
    let set_growing = |growing| {
        workspace::change(|workspace| workspace.library.set_streaming(&recording.key, growing))
    };
    set_growing(true);
    announce_library();
    if desktop_recording().is_none() {
        post(&Event::TestArrived { key: recording.key.clone(), is_running });
    }
    let stream = async {
        while let Some(message) = socket.next().await? {
            // The user may have closed it.
            if recording.read(|_| ()).is_none() {
                break;
            }
            match message {
                Message::Binary(file) => recording.copy(&file)?,
                Message::Text(line) => {
                    let record = parse(&line)?;
                    recording.push(record.clone())?;
                    desktop_recording()
                        .map_or(Ok(()), |desktop| mirror(record, &recording, &desktop))?;
                }
            }
        }
        Ok(())
    };
    let result = stream.await;
    set_growing(false);
    let ended = Record::Call(Box::new(end_of_test(recording.end())));
    result.and(desktop_recording().map_or(Ok(()), |desktop| mirror(ended, &recording, &desktop)))
}

/// The desktop goes on, and what it shows from here is not the last step's doing.
fn end_of_test(t: f64) -> Call {
    let command = "end of the test".into();
    Call { t, end: Some(t), at: Some(t), command, changes: true, ..Call::default() }
}

/// Puts a test's steps and traffic on the timeline of the VNC screen that it runs on.
fn mirror(mut record: Record, test: &LiveRecording, desktop: &LiveRecording) -> Result<(), String> {
    let shift = test.epoch - desktop.epoch;
    let own = |id: &str| format!("{} {id}", test.key);
    let t = match &mut record {
        Record::Action(action) => {
            action.id = action.id.as_deref().map(own);
            let times = [action.called_at, action.input_at];
            [action.called_at, action.input_at] = times.map(|t| Some((t? + shift).max(0.0)));
            &mut action.t
        }
        Record::Poll(poll) => {
            poll.action = own(&poll.action);
            &mut poll.t
        }
        Record::Network(record::Network { t, .. }) | Record::Sdk(record::Sdk { t, .. }) => t,
        Record::Lookup(lookup) => &mut lookup.t,
        Record::Call(call) => {
            [call.at, call.end] = [call.at, call.end].map(|t| Some(t? + shift));
            &mut call.t
        }
        _ => return Ok(()),
    };
    *t += shift;
    if t.is_nan() || *t < 0.0 {
        return Ok(());
    }
    adopt_options(test, desktop)?;
    for path in record.images_mut() {
        let image = test.read(|session| session.images().whole(session.images().id(path)?).ok());
        if let Some(image) = image.flatten() {
            *path = desktop.store(&image)?;
        }
    }
    desktop.push(record)
}

/// The client's options say how its waits ran.
fn adopt_options(test: &LiveRecording, desktop: &LiveRecording) -> Result<(), String> {
    let header =
        |recording: &LiveRecording| recording.read(|session| session.header().cloned()).flatten();
    let Some((theirs, ours)) = header(test).zip(header(desktop)) else { return Ok(()) };
    if (&theirs.options, &theirs.os) == (&ours.options, &ours.os) {
        return Ok(());
    }
    let adopted = record::Header { options: theirs.options, os: theirs.os, ..ours };
    workspace::change(|workspace| {
        let open = workspace.library.get_mut(&desktop.key).ok_or("It was closed.")?;
        open.rewrite(|session| session.push(Record::Session(Box::new(adopted))))
    })
}
