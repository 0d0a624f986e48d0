//! Matches each recording's lookups against the recordings before it.

use std::rc::Rc;

use rayon::prelude::*;
use stillframe_core::{
    cache::{LookupReport, Matcher, Screens},
    frames::{ByteCache, FrameSource, Paused},
    pixels::Image,
    timeline::ImageId,
};
use stillframe_session::Images;

use super::{progress::Progress, waits::Opened};
use crate::report::results::{CheckedLookup, CheckedSession, KeyFrame, Origin, open_command};

/// For each core.
const BUDGET_BYTES: usize = 64 << 20;
const OPEN_RECORDINGS: usize = 16;

pub fn match_all(opened: &[Opened], sessions: &mut [CheckedSession]) {
    let timelines: Vec<_> = opened.iter().map(|opened| &opened.outline).collect();
    let progress = Progress::new("Matching lookups", sessions.len());
    // Each core takes neighbours, as a run is matched against those just before it.
    let share = sessions.len().div_ceil(rayon::current_num_threads()).max(1);
    sessions.par_chunks_mut(share).enumerate().for_each(|(part, sessions)| {
        let (mut matcher, mut screens) = (Matcher::default(), Reopener::new(opened));
        for (index, session) in (part * share..).zip(sessions) {
            let reports = matcher.match_session(&timelines, index, &mut screens);
            let reports = reports.expect("files never ask for a pause").into_iter();
            session.lookups = reports.map(|report| checked(opened, index, report)).collect();
            progress.advance();
        }
    });
}

fn checked(opened: &[Opened], session: usize, report: LookupReport) -> CheckedLookup {
    let risky = report.is_risky();
    let key_frames = if risky { key_frames(opened, session, &report) } else { Vec::new() };
    // The inspector needs the run that made the entry too.
    let earlier =
        report.entry.as_ref().map(|entry| entry.session).filter(|&other| other != session);
    let paths: Vec<_> =
        earlier.into_iter().chain([session]).map(|at| opened[at].found.path()).collect();
    let LookupReport { index, t, command, description, location, verdict, reported, .. } = report;
    CheckedLookup {
        t,
        command,
        description,
        location,
        hit: verdict.hit,
        strategy: verdict.strategy,
        miss: verdict.miss,
        message: verdict.to_string(),
        risks: verdict.risks.iter().map(Into::into).collect(),
        risky,
        accepted: false,
        reported,
        open: open_command(
            &paths.iter().map(String::as_str).collect::<Vec<_>>(),
            &format!("--lookup {}", index + 1),
        ),
        key_frames,
    }
}

fn key_frames(opened: &[Opened], session: usize, report: &LookupReport) -> Vec<KeyFrame> {
    let (Some(entry), Some(image), Some(measured)) =
        (&report.entry, report.image, &report.measurement)
    else {
        return Vec::new();
    };
    let frame = |caption: &str, session, image, screen, regions| {
        let origin = Some(Origin { session, page: None, image, crop: None });
        KeyFrame { caption: caption.into(), screen, regions, image: None, origin }
    };
    let resolution = opened[session].outline.resolution_at(report.t);
    let doubted = report.verdict.risks.iter().flat_map(|risk| risk.regions.iter().copied());
    vec![
        frame(
            "When it was cached",
            entry.session,
            entry.image,
            resolution,
            Vec::from_iter(entry.rect),
        ),
        frame("In this run", session, image, measured.size, doubted.collect()),
    ]
}

/// Opens recordings again as their images are needed, and keeps the latest.
struct Reopener<'a> {
    opened: &'a [Opened],
    sources: ByteCache<usize, Rc<Images>>,
    decoded: ByteCache<(usize, ImageId), Rc<Image>>,
}

impl<'a> Reopener<'a> {
    fn new(opened: &'a [Opened]) -> Self {
        Self {
            opened,
            sources: ByteCache::new(OPEN_RECORDINGS),
            decoded: ByteCache::new(BUDGET_BYTES),
        }
    }

    fn source(&mut self, session: usize) -> Result<Rc<Images>, String> {
        if let Some(images) = self.sources.get(&session) {
            return Ok(images.clone());
        }
        let images =
            self.opened[session].found.open(None).map_err(|error| error.to_string())?.images();
        self.sources.insert(session, images.clone(), 1);
        Ok(images)
    }
}

impl Screens for Reopener<'_> {
    fn load(&mut self, session: usize, id: ImageId) -> Result<Rc<Image>, String> {
        if let Some(image) = self.decoded.get(&(session, id)) {
            return Ok(image.clone());
        }
        let image = Rc::new(self.source(session)?.load(id)?);
        self.decoded.insert((session, id), image.clone(), image.rgba().len());
        Ok(image)
    }

    fn checkpoint(&self, _: usize) -> Result<(), Paused> {
        Ok(())
    }
}
