//! Other people's traces, with the counts that are known for them.

use std::{env, fs, path::PathBuf};

use stillframe_core::frames::FrameSource;

use crate::support::*;

/// Frames and bytes received, or the cause of the refusal.
type Expected = Result<(usize, f64), &'static str>;

const TRACES: &[(&str, Expected)] = &[
    ("playwright/v4-click.zip", Ok((2, 0.0))),
    ("playwright/v4-runner.zip", Ok((2, 258.0))),
    ("playwright/v6-images-missing.zip", Err("images are missing")),
    ("playwright/v7-clock-skew-images-missing.zip", Err("images are missing")),
    ("playwright/v7-no-frames.zip", Err("screenshots: true")),
    ("playwright/future-version.zip", Err("too new")),
    ("playwright/v8-click.zip", Ok((3, 0.0))),
    ("playwright/v8-click-fill.zip", Ok((5, 0.0))),
    ("playwright/v8-two-contexts.zip", Ok((5, 1596.0))),
    ("speedline/oneframe-content.json", Ok((1, 0.0))),
    ("speedline/threeframes-blank_content_more.json", Ok((3, 0.0))),
    ("speedline/progressive-app.json", Ok((6, 11364.0))),
    ("lighthouse/timespan-responsiveness-m103.trace.json", Ok((9, 0.0))),
    ("lighthouse/jumpy-cls-m90.json", Ok((13, 1887.0))),
    ("lighthouse/user-timing.json", Ok((5, 810.0))),
    ("lighthouse/animation.json.gz", Ok((218, 1380.0))),
    ("lighthouse/video-embed.json.gz", Ok((149, 1581178.0))),
    ("lighthouse/user-flow-step0.json", Ok((6, 294048.0))),
    ("lighthouse/user-flow-step3.json", Ok((37, 127734.0))),
    ("lighthouse/load.json", Err("no screenshots")),
];

#[test]
#[ignore = "needs STILLFRAME_PUBLIC"]
fn each_trace_opens_without_its_name_and_survives_saving() {
    let folder = PathBuf::from(env::var_os("STILLFRAME_PUBLIC").expect("STILLFRAME_PUBLIC is set"));
    for &(name, expected) in TRACES {
        let opened = open_bytes(fs::read(folder.join(name)).unwrap());
        let (session, counts) = match expected {
            Ok(counts) => (opened.unwrap(), counts),
            Err(cause) => {
                assert_refused(opened, &[cause]);
                continue;
            }
        };
        let copy = open_bytes(saved(&session)).unwrap();
        assert_eq!(copy.timeline().warnings, session.timeline().warnings);
        for session in [session, copy] {
            let timeline = session.timeline();
            let received = timeline.network.last().map_or(0.0, |sample| sample.rx);
            assert_eq!((timeline.frames.len(), received), counts, "{name}");
            timeline
                .frames
                .iter()
                .for_each(|frame| _ = session.images().load(frame.image).unwrap());
        }
    }
}
