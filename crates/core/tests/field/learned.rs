//! Waits that have learned from other runs of the real programs, or from the wrong thing.

use std::{path::Path, sync::Arc};

use stillframe_core::{
    diagnose::Analyser, learn::Taught, memory::Memory, settings::Settings, timeline::Timeline,
};

use crate::{
    pack::{self, Run},
    score::{LATENCIES_MS, Waits},
};

const ROWS: [&str; 6] = [
    "two runs, screen",
    "two runs, bytes",
    "one run, screen",
    "another step's",
    "another program's",
    "steady, screen",
];

fn memory(lessons: &[Taught]) -> Memory {
    let mut memory = Memory::default();
    lessons.iter().for_each(|run| memory.learn(run.clone()));
    Memory::from_text(&memory.to_text()).unwrap()
}

/// With each step's name taken from `name_of`.
fn taught(
    analyser: &mut Analyser,
    run: &Run,
    name_of: impl Fn(usize) -> (String, Option<String>),
) -> Taught {
    let mut timeline: Timeline = run.bytes.clone();
    for (step, action) in timeline.actions.iter_mut().enumerate() {
        (action.command, action.label) = name_of(step);
    }
    (0..run.steps.len()).map(|step| analyser.lesson(&timeline, step).unwrap()).collect()
}

fn score(programs: &[&str], stranger: &str) -> [Waits; 6] {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/field");
    let read = |program: &str| pack::read(&folder.join(format!("{program}.xz")));
    let (mut rows, mut largest, mut bytes, mut count) = ([Waits::default(); 6], 0, 0, 0);
    let stranger = read(stranger).swap_remove(0);
    let mut of_stranger = stranger.analyser();
    for program in programs {
        let runs = read(program);
        let mut analysers: Vec<_> = runs.iter().map(Run::analyser).collect();
        let actions = &runs[0].bytes.actions;
        let name = |step: usize| {
            (
                actions[step % actions.len()].command.clone(),
                actions[step % actions.len()].label.clone(),
            )
        };
        let mut all = |shift: usize| -> Vec<_> {
            runs.iter()
                .zip(&mut analysers)
                .map(|(run, it)| taught(it, run, |step| name(step + shift)))
                .collect()
        };
        let (own, shifted) = (all(0), all(1));
        let foreign = memory(&[taught(&mut of_stranger, &stranger, name)]);
        for (index, (run, analyser)) in runs.iter().zip(&mut analysers).enumerate() {
            let others =
                |all: &[Taught]| [all[(index + 1) % 3].clone(), all[(index + 2) % 3].clone()];
            let both = memory(&others(&own));
            for size in both.lessons.iter().map(|lesson| lesson.to_json().to_string().len()) {
                (largest, bytes, count) = (largest.max(size), bytes + size, count + 1);
            }
            let memories = [
                both.clone(),
                both,
                memory(&others(&own)[..1]),
                memory(&others(&shifted)),
                foreign.clone(),
                Memory::default(),
            ];
            for (row, memory) in memories.into_iter().enumerate() {
                analyser.memory = Some(Arc::new(memory));
                for (step, truth) in run.steps.iter().enumerate() {
                    for latency_ms in LATENCIES_MS.map(Some) {
                        let settings =
                            Settings { network: Some(row == 1), latency_ms, ..Settings::steady() };
                        rows[row].add(
                            &analyser.report(&run.bytes, step, &settings).unwrap().what_if,
                            truth,
                        );
                    }
                }
            }
        }
    }
    println!("\n{}: {} B a step, and at most {largest}", programs.join(", "), bytes / count);
    ROWS.iter().zip(rows).for_each(|(name, waits)| println!("{name:18} {waits}"));
    assert!(bytes / count <= 10_000);
    rows
}

#[track_caller]
fn assert_helps_and_is_safe(
    [screen, bytes, once, of_step, of_program, steady]: [Waits; 6],
    most_early: [f64; 2],
) {
    assert!(screen.early.percent() <= most_early[0] && bytes.early.percent() <= most_early[1]);
    for waits in [screen, bytes] {
        assert!(waits.mean_excess() <= 500.0 && waits.timeouts.percent() <= 1.5);
    }
    assert!(
        once.early.percent() <= steady.early.percent() && once.mean_excess() < steady.mean_excess()
    );
    for stale in [of_step, of_program] {
        assert!(stale.early.percent() <= steady.early.percent());
    }
}

#[test]
fn on_the_five_main_programs() {
    assert_helps_and_is_safe(
        score(&["calc", "jupyterlab", "node-red", "streamlit", "wagtail"], "gnumeric"),
        [2.5, 2.0],
    );
}

#[test]
fn on_six_more() {
    assert_helps_and_is_safe(
        score(&["code-server", "datasette", "gimp", "gitea", "gnumeric", "gradio"], "calc"),
        [3.0, 2.6],
    );
}
