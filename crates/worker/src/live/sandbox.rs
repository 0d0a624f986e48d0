//! Records a sandbox: from its pushed frames if it is ours, else by asking for screenshots.

use std::{cell::Cell, convert::Infallible};

use futures_channel::mpsc::UnboundedReceiver;
use futures_util::StreamExt;
use gloo_timers::future::TimeoutFuture;
use stillframe_core::{measure::Counters, pixels};
use stillframe_messages::Target;
use stillframe_protocol::{Command, Event, PushedFrame, Screen, Traffic};
use stillframe_session::{Record, record};

use super::{
    current::{HEARTBEAT_MS, Stop, current_recording, with_secrets},
    link::{Link, Push},
    recording::LiveRecording,
};
use crate::browser::timing::race;

/// A VNC server speaks first and a sandbox never does, so a short silence tells them apart.
const GREETING_MS: u32 = 300;
const SAMPLE_MS: u32 = 150;

pub struct Sandbox<'a> {
    pub link: &'a Link,
    pub recording: LiveRecording,
    /// Added to a time on our own sandbox's clock, gives one on the recording's. Others tell no time.
    pub offset: Option<f64>,
    /// Screenshots are traffic, so none is added while a wait measures that.
    pub measuring_traffic: Cell<bool>,
}

fn refused(why: String) -> Stop {
    Stop::Refused(format!("The sandbox refused: {}.", why.trim_end_matches('.')))
}

impl<'a> Sandbox<'a> {
    pub async fn join(link: &'a Link, target: &Target, is_ip: bool) -> Result<Self, Stop> {
        if !target.address.contains("/api/sandbox") {
            TimeoutFuture::new(GREETING_MS).await;
        }
        let hello =
            Command::Authenticate { api_key: target.secret.clone(), version: "7.3.44".into() };
        let ours = link.ask(hello).await.map_err(refused)?.stillframe;
        if !target.sandbox.is_empty() {
            let direct = Command::Direct { ip: target.sandbox.clone() };
            link.ask(if is_ip { direct } else { Command::Connect { persist: true } })
                .await
                .map_err(refused)?;
        }
        let recording = match current_recording() {
            Some(recording) => recording,
            None => Self::new_recording(link, ours.clone()).await?,
        };
        let mut offset = None;
        if ours.is_some() {
            let (asked, reply) =
                (recording.now(), link.ask(Command::Subscribe).await.map_err(refused)?);
            // Never before the recording's end, so that the first frame follows any gap.
            offset = reply
                .t
                .map(|t| f64::midpoint(asked, recording.now()).max(recording.end() + 1.0) - t);
        }
        Ok(Self { link, recording, offset, measuring_traffic: Cell::new(false) })
    }

    async fn new_recording(link: &Link, screen: Option<Screen>) -> Result<LiveRecording, Stop> {
        let screen = match screen {
            Some(screen) => screen,
            None => {
                let (png, _) = link.screenshot().await.map_err(refused)?;
                let header = pixels::Header::read(&png);
                let unreadable =
                    |error| Stop::Refused(format!("Its screenshot is unreadable: {error}."));
                Screen { resolution: header.map_err(unreadable)?.size, os: String::new() }
            }
        };
        let mut header = record::Header::new("Sandbox", &screen.os, screen.resolution);
        header.options = serde_json::json!({ "redraw": true });
        LiveRecording::of_screen(header).await.map_err(Stop::Refused)
    }

    /// The recording's time for one that the sandbox told, else the present.
    pub fn time(&self, told: Option<f64>) -> f64 {
        let t =
            told.zip(self.offset).map_or_else(|| self.recording.now(), |(t, offset)| t + offset);
        (t.max(0.0) * 10.0).round() / 10.0
    }

    pub async fn follow(&self, pushed: UnboundedReceiver<Push>) -> Result<Infallible, Stop> {
        if self.offset.is_some() {
            race(self.take_pushes(pushed), self.keep_time()).await
        } else {
            self.sample().await
        }
    }

    async fn take_pushes(&self, mut pushed: UnboundedReceiver<Push>) -> Result<Infallible, Stop> {
        // The first frame was painted before we came.
        let joined = self.recording.end();
        let time = |t| self.time(Some(t)).max(joined + 0.1);
        while let Some(push) = pushed.next().await {
            let stored = match push {
                Push::Frame(bytes) => {
                    PushedFrame::parse(&bytes).map_or(Ok(()), |PushedFrame { t, png }| {
                        let frame = record::Frame { t: time(t), ..Default::default() };
                        self.recording.push_frame(png.into(), frame)
                    })
                }
                Push::Event(Event::Network { t, out }) => self.recording.push(sample(time(t), out)),
                Push::Event(Event::Request(request)) => {
                    // An address may repeat typed text, so it is left out where that is not known.
                    let request = request.retimed(time);
                    let record = with_secrets(|secrets| Record::request(request, secrets));
                    record.map_or(Ok(()), |record| self.recording.push(record))
                }
                Push::Event(Event::Gap { t }) => self.recording.push(Record::Gap { t: time(t) }),
                Push::Event(Event::Progress { .. }) => Ok(()),
            };
            stored.map_err(Stop::Refused)?;
        }
        std::future::pending().await
    }

    /// A still screen sends nothing, so a reply is the evidence that it has been still until now.
    async fn keep_time(&self) -> Result<Infallible, Stop> {
        loop {
            TimeoutFuture::new(HEARTBEAT_MS).await;
            let silent = |_| Stop::Dropped("The sandbox stopped answering.".into());
            let reply = self.link.ask(Command::Ping).await.map_err(silent)?;
            self.recording.push(Record::end(self.time(reply.t))).map_err(Stop::Refused)?;
        }
    }

    async fn sample(&self) -> Result<Infallible, Stop> {
        let mut is_failing = false;
        loop {
            if !self.measuring_traffic.get() {
                self.counters().await?;
                let failure = self.glance().await?.err();
                if let Some(why) = failure.as_ref().filter(|_| !is_failing) {
                    let warning =
                        Record::warning(self.time(None), format!("A screenshot failed: {why}"));
                    self.recording.push(warning).map_err(Stop::Refused)?;
                }
                is_failing = failure.is_some();
            }
            TimeoutFuture::new(SAMPLE_MS).await;
        }
    }

    /// `None` where the request failed.
    pub async fn counters(&self) -> Result<Option<Counters>, Stop> {
        let reply = self.link.ask(Command::Network).await.ok();
        let Some(traffic) = reply.and_then(|reply| reply.traffic()) else { return Ok(None) };
        if self.offset.is_none() {
            self.recording.push(sample(self.time(None), traffic)).map_err(Stop::Refused)?;
        }
        let Traffic { rx, tx, pending, newest } = traffic;
        Ok(Some(Counters { rx, tx: Some(tx), pending, newest }))
    }

    /// Gives the time and the PNG. The inner error is a failed screenshot, which the recording survives.
    async fn glance(&self) -> Result<Result<(f64, Vec<u8>), String>, Stop> {
        let taken = self.link.screenshot().await.map(|(png, told)| (self.time(told), png));
        if let (Ok((t, png)), None) = (&taken, self.offset) {
            let frame = record::Frame { t: *t, look: true, ..Default::default() };
            self.recording.push_frame(png.clone(), frame).map_err(Stop::Refused)?;
        }
        Ok(taken)
    }

    /// The same, for a screenshot that is stored however frames are thinned.
    pub async fn look(&self) -> Result<Result<Screenshot, String>, Stop> {
        Ok(match self.glance().await? {
            Ok((t, png)) => {
                Ok(Screenshot { t, path: self.recording.store(&png).map_err(Stop::Refused)?, png })
            }
            Err(why) => Err(why),
        })
    }
}

pub struct Screenshot {
    pub t: f64,
    pub png: Vec<u8>,
    pub path: String,
}

fn sample(t: f64, Traffic { rx, tx, pending, newest }: Traffic) -> Record {
    Record::Network(record::Network { t, rx, tx: Some(tx), pending, newest })
}
