//! Draws the key frames of findings as small JPEGs.

use std::collections::{HashMap, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ExtendedColorType, codecs::jpeg::JpegEncoder};
use rayon::prelude::*;
use stillframe_core::{frames::FrameSource, geometry::Size, pixels::Image, text::code::Crop};
use stillframe_session::content_name;

use super::{progress::Progress, waits::Opened};
use crate::report::{
    Report,
    limits::Limits,
    results::{KeyFrame, Origin, Results},
};

/// Keeps the report to about 20 MB.
const MOST_FINDINGS: usize = 200;
const LONGEST_SIDE: u32 = 640;
const QUALITY: u8 = 70;

pub fn draw(opened: &[Opened], results: &mut Results, limits: &Limits) {
    let mut origins = Vec::from_iter(chosen(&Report::new(results, limits)));
    origins.sort_by_key(|origin| (origin.session, origin.page));
    let progress = Progress::new("Drawing key frames", origins.len());
    let same_source = |a: &Origin, b: &Origin| (a.session, a.page) == (b.session, b.page);
    let draw_all = |origins: &[Origin]| {
        let session = opened[origins[0].session].found.open(origins[0].page).ok();
        let draw = |&origin: &Origin| {
            progress.advance();
            let Origin { session: run, image, crop, .. } = origin;
            let whole = session.as_ref()?.images().load(image).ok()?;
            let part = crop
                .and_then(|(region, screen)| Crop { run, image, region, screen }.cut_from(&whole));
            Some((origin, thumbnail(part.unwrap_or(whole))?))
        };
        origins.iter().filter_map(draw).collect::<Vec<_>>()
    };
    let drawn: HashMap<_, _> = origins.par_chunk_by(same_source).flat_map_iter(draw_all).collect();

    for session in &mut results.sessions {
        for frame in session.key_frames_mut() {
            if let Some(jpeg) = frame.origin.and_then(|origin| drawn.get(&origin)) {
                let name = frame.image.insert(content_name(jpeg)).clone();
                results.images.entry(name).or_insert_with(|| BASE64_STANDARD.encode(jpeg));
            }
        }
    }
}

/// Every failure and race, the worst run of every step and the first of every risky lookup, then
/// the second, and so on.
fn chosen(report: &Report) -> HashSet<Origin> {
    let mut findings: Vec<(usize, &[KeyFrame])> =
        report.tests.findings().map(|it| (0, &*it.finding.key_frames)).collect();
    let mut repeats = HashMap::<_, usize>::new();
    for (_, lookup) in report.risky_hits() {
        let repeat = repeats.entry(lookup.title()).and_modify(|count| *count += 1).or_default();
        findings.push((*repeat, &lookup.key_frames));
    }
    for step in report.steps_with_findings() {
        findings.extend(
            report.findings_of(step).into_iter().map(|(_, wait)| &*wait.key_frames).enumerate(),
        );
    }
    findings.sort_by_key(|&(repeat, _)| repeat);
    let frames = findings.into_iter().take(MOST_FINDINGS).flat_map(|(_, frames)| frames);
    frames.filter_map(|frame| frame.origin).collect()
}

fn thumbnail(mut image: Image) -> Option<Vec<u8>> {
    let Size { width, height } = image.size();
    let longest = width.max(height);
    if longest > LONGEST_SIDE {
        let [width, height] = [width, height].map(|side| (side * LONGEST_SIDE / longest).max(1));
        image = image.shrink(Size::new(width, height)).ok()?;
    }
    let rgb: Vec<u8> =
        image.rgba().chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let (mut jpeg, size) = (Vec::new(), image.size());
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, QUALITY);
    encoder.encode(&rgb, size.width, size.height, ExtendedColorType::Rgb8).ok()?;
    Some(jpeg)
}
