//! What `steady` does with what earlier runs taught, and when that is stale.

use std::sync::Arc;

use stillframe_core::{
    diagnose::WaitReport,
    geometry::{Rect, Size},
    learn::teaches,
    memory::{Likeness, Memory, MemoryError, file_name},
    settings::Settings,
    timeline::Poll,
};

use crate::drawing::{Shape::*, *};

fn film(page: impl Fn(f64) -> Vec<Shape>) -> Film {
    Film::sampled(50.0, 16_000.0, page)
}

/// The content changes at once, stands still with no sign of loading, and changes again at `ready`.
fn paused(ready: f64) -> Film {
    film(in_two_stages(ready))
}

/// Through the text of its file.
fn after(mut memory: Memory, run: &Film) -> Memory {
    memory.learn([run.analyser().lesson(&run.timeline, 0).unwrap()]);
    Memory::from_text(&memory.to_text()).unwrap()
}

fn taught_by(run: &Film) -> Memory {
    after(Memory::default(), run)
}

fn wait(run: &Film, memory: &Memory) -> WaitReport {
    let mut analyser = run.analyser();
    analyser.memory = Some(Arc::new(memory.clone()));
    let settings = Settings { latency_ms: Some(50.0), ..Settings::steady() };
    analyser.report(&run.timeline, 0, &settings).unwrap().what_if
}

fn ended(run: &Film, memory: &Memory) -> f64 {
    wait(run, memory).ended_ms
}

fn unlearned(run: &Film) -> f64 {
    ended(run, &Memory::default())
}

#[track_caller]
fn assert_prompt(run: &Film, memory: &Memory, ready: f64) {
    let ended = ended(run, memory);
    assert!((ready..ready + 250.0).contains(&ended), "ended at {ended}");
}

#[test]
fn one_run_teaches_it_to_outlast_a_still_pause_and_to_end_at_once() {
    let memory = taught_by(&paused(600.0));
    assert!(unlearned(&paused(3000.0)) < 3000.0);
    for ready in [100.0, 600.0, 3000.0] {
        assert_prompt(&paused(ready), &memory, ready);
    }
}

#[test]
fn a_poll_says_which_part_is_not_ready() {
    let polls = wait(&paused(3000.0), &taught_by(&paused(600.0))).polls;
    let (early, last) =
        (polls[3].learned.clone().unwrap(), polls.last().unwrap().learned.clone().unwrap());
    assert_eq!((early.likeness, last.likeness), (Likeness::OnTheWay, Likeness::Ready));
    assert_about(early.unready.into_iter().reduce(Rect::union), CONTENT);
    assert_eq!(last.unready, []);
}

#[test]
fn a_step_that_ends_on_the_screen_before_it_outlasts_its_known_pause() {
    let saving = |from: f64| film(move |t| page((t < from || t >= from + 400.0).then_some(2)));
    assert!(unlearned(&saving(1600.0)) < 1600.0);
    assert!(ended(&saving(1600.0), &taught_by(&saving(1500.0))) >= 2000.0);
}

#[test]
fn another_design_size_or_font_is_waited_for_as_if_nothing_were_known_and_then_learned() {
    let memory = taught_by(&paused(600.0));
    let redesigned =
        |t| [in_two_stages(500.0)(t), vec![Picture(Rect::new(640, 60, 360, 480), 1)]].concat();
    let resized = |t| [in_two_stages(500.0)(t), vec![Screen(Size::new(1280, 720))]].concat();
    let other_glyphs =
        |shape| if let Text(place, seed) = shape { Text(place, seed + 100) } else { shape };
    let other_font = |t| in_two_stages(500.0)(t).into_iter().map(other_glyphs).collect();
    for stale in [film(redesigned), film(resized), film(other_font)] {
        assert_eq!(ended(&stale, &memory), unlearned(&stale));
        assert_prompt(&stale, &after(memory.clone(), &stale), 500.0);
    }
}

#[test]
fn other_data_is_never_early_and_costs_one_delay_at_most() {
    let with_rows =
        |seed| film(move |t| if t < 900.0 { loading(900.0)(t) } else { page(Some(seed)) });
    let memory = taught_by(&with_rows(3));
    assert!((900.0..7300.0).contains(&ended(&with_rows(4), &memory)));
    let memory = after(memory, &with_rows(4));
    assert!((900.0..=unlearned(&with_rows(5))).contains(&ended(&with_rows(5), &memory)));
}

#[test]
fn a_stage_that_was_dropped_costs_one_bounded_delay() {
    let (memory, shorter) = (taught_by(&paused(600.0)), paused(f64::INFINITY));
    assert!((unlearned(&shorter)..7300.0).contains(&ended(&shorter, &memory)));
    assert!(ended(&shorter, &after(memory, &shorter)) <= unlearned(&shorter));
}

#[test]
fn a_run_like_the_last_or_an_edit_of_the_test_changes_nothing() {
    let memory = taught_by(&paused(600.0));
    let mut edited = paused(700.0);
    edited.timeline.actions[0].location = Some("moved.test.js:99".into());
    assert_prompt(&edited, &memory, 700.0);
    assert_eq!(after(memory.clone(), &edited).to_text(), memory.to_text());
    assert!(!memory.to_text().contains("Load"));
}

#[test]
fn a_ready_screen_that_only_the_wait_saw_before_the_next_input_is_the_one_learned() {
    let mut run = paused(900.0);
    let ready = run.timeline.frames.last_mut().unwrap();
    let poll = Poll { t: ready.t, image: Some(ready.image), rx: None, tx: None, error: None };
    ready.t += 150.0;
    run.timeline.actions[0].options.settle = Some(Settings::steady().into());
    run.timeline.actions[0].polls.push(poll);
    run.timeline.actions.push(click(ACTION_AT + 950.0));
    for memory in [taught_by(&run), after(taught_by(&paused(600.0)), &run)] {
        assert_prompt(&paused(3000.0), &memory, 3000.0);
    }
}

#[test]
fn an_ignored_region_is_not_awaited() {
    let (run, mut analyser) = (paused(3000.0), paused(3000.0).analyser());
    analyser.memory = Some(Arc::new(taught_by(&paused(600.0))));
    let settings = Settings { ignore: vec![CONTENT.grown(16)], ..Settings::steady() };
    assert!(analyser.report(&run.timeline, 0, &settings).unwrap().what_if.ended_ms < 3000.0);
}

#[test]
fn a_failed_run_does_not_teach() {
    let mut run = paused(600.0);
    assert!(teaches(&run.timeline));
    run.timeline.passed = Some(false);
    assert!(!teaches(&run.timeline));
}

#[test]
fn a_file_reads_alike_as_an_editor_saves_it_and_says_what_is_wrong_with_it() {
    let memory = taught_by(&paused(600.0));
    let text = memory.to_text();
    assert_eq!(Memory::from_text(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(memory));
    let later = text.replace("\"learnedWaits\":1", "\"learnedWaits\":2");
    assert_eq!(Memory::from_text(&later), Err(MemoryError::OtherVersion(2)));
    for broken in [
        "",
        "{}",
        &text[..text.len() / 2],
        &text.replace("1024", "512"),
        &format!("<<<<<<< ours\n{text}"),
    ] {
        assert!(matches!(Memory::from_text(broken), Err(MemoryError::Unreadable(_))), "{broken}");
    }
}

#[test]
fn tests_whose_names_differ_have_files_that_differ() {
    assert_ne!(file_name("支付", 1), file_name("登录", 1));
    assert_ne!(file_name("Pays", 1), file_name("pays", 1));
    assert_ne!(file_name("pays", 1), file_name("pays", 2));
    assert!(file_name("../../a/b.spec.ts › pays", 1).starts_with("a-b-spec-ts-pays-"));
}
