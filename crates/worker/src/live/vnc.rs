//! Records a VNC screen.

use std::convert::Infallible;

use gloo_timers::future::TimeoutFuture;
use stillframe_messages::Target;
use stillframe_session::{Record, record};
use stillframe_vnc::Error;

use super::{
    current::{HEARTBEAT_MS, Stop, current_recording, went_live},
    recording::LiveRecording,
};
use crate::browser::timing::{race, within};

const CONNECT_MS: u32 = 20_000;

pub fn looks_like_vnc(address: &str) -> bool {
    address.starts_with("http") || address.contains("/websockify")
}

fn stop(error: Error) -> Stop {
    let text = error.to_string();
    let sentence = format!("{}{}.", text[..1].to_uppercase(), &text[1..]);
    match error {
        Error::Closed | Error::Unreachable => Stop::Dropped(sentence),
        _ => Stop::Refused(sentence),
    }
}

pub async fn record(target: &Target) -> Result<Infallible, Stop> {
    let secret = Some(target.secret.as_str()).filter(|secret| !secret.is_empty());
    let first_frame = async {
        let mut viewer = stillframe_vnc::connect(&target.address, secret).await?;
        Ok((viewer.next_frame().await?, viewer))
    };
    let connected = within(CONNECT_MS, first_frame).await.unwrap_or(Err(Error::Unreachable));
    let (mut screen, mut viewer) = connected.map_err(stop)?;
    let recording = match current_recording() {
        Some(recording) => recording,
        None => LiveRecording::of_screen(record::Header::new("Desktop", "", screen.size()))
            .await
            .map_err(Stop::Refused)?,
    };
    went_live(&recording, false);
    let frames = async {
        loop {
            let frame = record::Frame { t: recording.now().round(), ..Default::default() };
            recording.push_frame(screen.encode_png(), frame).map_err(Stop::Refused)?;
            screen = viewer.next_frame().await.map_err(stop)?;
        }
    };
    let heartbeat = async {
        loop {
            TimeoutFuture::new(HEARTBEAT_MS).await;
            recording.push(Record::end(recording.now().round())).map_err(Stop::Refused)?;
        }
    };
    race(frames, heartbeat).await
}
