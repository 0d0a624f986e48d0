//! Why a run failed, and whether an early step mattered. `tests/node/races.test.ts` has real runs.

use stillframe_core::{
    geometry::Rect,
    races::{Findings, Remedy, find_all},
    text::code::for_race,
    timeline::{Call, CallKind, Failure, Lookup, Point, RequestFailure},
};

use crate::{drawing::*, suite::Run};

const NEVER: f64 = f64::INFINITY;

/// The lines of the action and the reader, and the request.
fn blamed(findings: &Findings) -> Option<(String, String, Option<String>)> {
    let race = findings.failure.as_ref().unwrap().cause()?;
    let [action, reader] =
        [&race.action, &race.reader].map(|it| it.id.location.clone().unwrap_or_default());
    Some((action, reader, race.request.as_ref().map(|it| it.load.path.clone())))
}

fn lines(
    action: u32,
    reader: u32,
    request: Option<&str>,
) -> Option<(String, String, Option<String>)> {
    Some((format!("a.spec.ts:{action}"), format!("a.spec.ts:{reader}"), request.map(Into::into)))
}

fn summary(findings: &Findings) -> String {
    findings.failure.as_ref().unwrap().to_string()
}

fn counts_after_sleep(answered: f64) -> Run {
    let run = Run::still(4000.0)
        .click(0.0)
        .request("GET /api/orders", 5.0, answered + 5.0)
        .sleep(0.0, 1000.0);
    if answered < 1000.0 { run.count(1000.0, 3) } else { run.count(1000.0, 0).fails() }
}

#[test]
fn names_the_sleep_and_the_request_as_a_colleague_would() {
    let findings =
        counts_after_sleep(2700.0).among([counts_after_sleep(100.0), counts_after_sleep(100.0)]);
    assert_eq!(
        summary(&findings),
        "The 1,000 ms sleep at a.spec.ts:2 ended 1.7 s too soon. `GET /api/orders` took 2.7 s here, and \
         100 ms in the 2 passing runs. So `count locator('li')` at a.spec.ts:3 ran before `click \
         locator('#1')` at a.spec.ts:1 had taken effect. `count` gave 0, where passing runs get 3. The \
         test failed on `toBe` at a.spec.ts:4."
    );
    let snippet = for_race(findings.races().next().unwrap(), 0);
    assert_eq!(
        snippet.code,
        "// Before \"a.spec.ts:3\", add:\nawait expect(page.locator('li')).toHaveCount(3, { timeout: 10000 });\n\
         // Delete the sleep at \"a.spec.ts:2\"."
    );
    assert_eq!(blamed(&counts_after_sleep(NEVER).alone()), lines(1, 3, Some("/api/orders")));
}

#[test]
fn a_label_that_is_no_plain_locator_never_becomes_code() {
    for label in [
        "locator('a').evaluate(run)",
        "locator('a');run()",
        "locator('[typed 1]')",
        "locator('\\');run('')",
    ] {
        let [failed, passed] = [2700.0, 100.0].map(|answered| {
            let mut run = counts_after_sleep(answered);
            run.film.timeline.calls[1].label = Some(label.into());
            run
        });
        let code = for_race(failed.among([passed]).races().next().unwrap(), 0).code;
        assert!(code.contains(".toPass(") && !code.contains("locator("), "{code}");
    }
}

#[test]
fn a_request_that_passing_runs_outrun_too_is_not_blamed() {
    let run = |stats: f64| {
        Run::still(5000.0)
            .click(0.0)
            .request("GET /stats", 5.0, stats)
            .sleep(0.0, 500.0)
            .count(500.0, 1)
    };
    assert_eq!(blamed(&run(3000.0).fails().among([run(900.0)])), None);
}

#[test]
fn a_slow_request_is_not_blamed_where_the_test_fails_without_it_too() {
    let run = |took: f64| {
        Run::still(4000.0)
            .click(0.0)
            .request("GET /menu", 5.0, took)
            .click(500.0)
            .expect((510.0, 3510.0), 5000.0)
            .fails()
    };
    assert_eq!(blamed(&run(3000.0).alone()), lines(1, 2, Some("/menu")));
    assert!(summary(&run(3000.0).alone()).starts_with("Probably a race."));
    let findings = run(3000.0).among([run(100.0), run(50.0)]);
    assert!(
        summary(&findings)
            .contains("Timing does not explain it. It fails there in each of 3 runs.")
    );
}

#[test]
fn polls_and_long_polls_are_never_the_slow_request() {
    let read = || Run::still(1100.0).click(0.0).sleep(0.0, 1000.0).count(1000.0, 0).fails();
    let polled = (-3..=2).map(|n| f64::from(n) * 600.0 - 800.0);
    let polled = polled.fold(read(), |run, t| {
        run.request("GET /ping", t + 600.0, if t < 400.0 { t + 620.0 } else { NEVER })
    });
    assert_eq!(blamed(&polled.alone()), None);
    let opens_page = |run: Run, t: f64| {
        let run = run.input(t, "goto", "/").request("GET /", t + 1.0, t + 5.0);
        run.with_last_request(|it| it.resource = "document".into()).request(
            "GET /events",
            t + 10.0,
            NEVER,
        )
    };
    let held = [-1500.0, 0.0]
        .into_iter()
        .fold(Run::still(1100.0), opens_page)
        .sleep(0.0, 1000.0)
        .count(1000.0, 0)
        .fails();
    assert_eq!(blamed(&held.alone()), None);
    let stream = read().request("GET /feed", 10.0, 50.0).with_last_request(|it| it.end = None);
    assert_eq!(blamed(&stream.alone()), None);
}

#[test]
fn an_input_that_asks_for_what_the_page_also_polls_stands_out() {
    let run = Run::still(2100.0).click(0.0).request("GET /files", 20.0, NEVER).sleep(0.0, 2000.0);
    let polled = [-1700.0, -1000.0, -300.0, 400.0, 1100.0, 1800.0].into_iter();
    let run = polled.fold(run, |run, t| run.request("GET /files", t, t + 20.0));
    assert_eq!(blamed(&run.count(2000.0, 0).fails().alone()), lines(1, 3, Some("/files")));
}

#[test]
fn a_wait_for_the_wrong_thing_hides_no_race() {
    let waited = |open_ms: f64| {
        let run = Run::still(open_ms + 10.0).click(0.0).request("GET /rows", 5.0, NEVER);
        blamed(&run.expect((10.0, open_ms), 5000.0).count(open_ms, 0).fails().alone())
    };
    assert_eq!((waited(60.0), waited(600.0)), (None, lines(1, 3, Some("/rows"))));
}

#[test]
fn what_a_page_loads_slowly_is_blamed_only_for_a_step_that_is_at_risk() {
    let start = || {
        Run::still(5000.0)
            .input(0.0, "goto", "/")
            .request("GET /index.json", 5.0, 3000.0)
            .expect((10.0, 50.0), 5000.0)
            .click(100.0)
    };
    let fails = |run: Run| blamed(&run.expect((1200.0, 4900.0), 5000.0).fails().alone());
    assert_eq!(fails(start()), None);
    let blind = start().sleep(110.0, 1000.0).input(1150.0, "pressKeys", "Enter");
    assert_eq!(fails(blind), lines(1, 5, Some("/index.json")));
}

#[test]
fn an_error_is_shown_in_place_of_a_race() {
    let run = |status| {
        let run = Run::still(3100.0).click(0.0).request("GET /stock", 5.0, 60.0);
        run.with_last_request(move |it| it.status = Some(status))
    };
    let failed = || run(500).expect((10.0, 3010.0), 3000.0).fails();
    assert!(
        summary(&failed().alone())
            .contains("Timing does not explain it. `GET /stock` answered 500.")
    );
    let findings = failed().among([run(200).expect((10.0, 80.0), 3000.0)]);
    assert!(summary(&findings).contains("answered 500 here, and answers 200 in passing runs"));
    assert_eq!(blamed(&findings), None);
}

#[test]
fn a_request_that_the_teardown_cuts_off_was_only_slow() {
    let cut = counts_after_sleep(1200.0)
        .with_last_request(|it| it.failure = Some(RequestFailure::Failed));
    assert_eq!(blamed(&cut.among([counts_after_sleep(100.0)])), lines(1, 3, Some("/api/orders")));
}

#[test]
fn a_quick_request_amid_an_animation_is_not_blamed_for_it() {
    let slide =
        |t: f64| Shape::Picture(Rect::new(0, 300, 20 + t.clamp(0.0, 1500.0) as u32 / 2, 200), 1);
    let run = Run::playwright(3000.0, |t| [page(None), vec![slide(t)]].concat()).click(0.0);
    let run = run.request("GET /ping", 1250.0, 1260.0).sleep(0.0, 900.0).count(900.0, 0).fails();
    assert_eq!(blamed(&run.alone()), lines(1, 3, None));
}

/// The second click sets a tray going, of which a further part comes into view at 1.5 s.
fn slides_until(end: f64) -> impl Fn(f64) -> Vec<Shape> {
    move |t| {
        let part = |x, from: f64| {
            let width = (t.min(end) - from) as u32 / 5;
            (width > 0).then(|| Shape::Picture(Rect::new(x, 300, width, 200), 1))
        };
        page(None).into_iter().chain(part(0, 1100.0)).chain(part(400, 1450.0)).collect()
    }
}

#[test]
fn a_request_from_before_an_input_does_not_claim_what_that_input_moved() {
    let blamed_with = |requests: &[(f64, f64)]| {
        let run = Run::playwright(3500.0, slides_until(3000.0)).click(0.0).click(1100.0);
        let run = requests.iter().fold(run, |run, &(t, end)| run.request("GET /ping", t, end));
        blamed(&run.sleep(1100.0, 900.0).count(2000.0, 0).fails().alone())
    };
    assert_eq!(blamed_with(&[(1040.0, 1050.0)]), lines(2, 4, None));
    let polls = [250.0, 650.0, 1050.0].map(|t| (t, t + 80.0));
    assert_eq!(blamed_with(&polls), lines(2, 4, None));
}

/// It ends with a screenshot that fails.
fn pictured_at(t: f64, page: impl Fn(f64) -> Vec<Shape>) -> Findings {
    let read = Call { kind: CallKind::Read, at: Some(ACTION_AT + t + 80.0), ..Call::default() };
    let run = Run::playwright(t + 100.0, page).click(1100.0).sleep(1100.0, t - 1100.0);
    run.call((t, t + 80.0), "screenshot", read).fails().alone()
}

#[test]
fn a_motion_whose_frames_come_slowly_is_given_longer_to_show_that_it_stopped() {
    let every = |ms: f64| pictured_at(2420.0, |t| slides_until(2000.0)(t - t.rem_euclid(ms)));
    assert_eq!((blamed(&every(50.0)), blamed(&every(200.0))), (None, lines(1, 3, None)));
    assert!(summary(&every(200.0)).starts_with("Probably"));
}

#[test]
fn a_plain_tray_that_slides_in_fits_is_still_moving() {
    let edges = [(1200.0, 10), (1400.0, 210), (1450.0, 220), (1650.0, 420), (1700.0, 430)];
    let tray = |t: f64| {
        let width = edges.iter().rfind(|edge| edge.0 <= t).map(|edge| edge.1);
        let tray = width.map(|width| Shape::Fill(Rect::new(0, 300, width, 200), [0, 90, 90]));
        page(None).into_iter().chain(tray).collect()
    };
    assert_eq!(blamed(&pictured_at(1800.0, tray)), lines(1, 3, None));
    assert_eq!(blamed(&pictured_at(2400.0, tray)), None);
}

#[test]
fn a_latent_race_is_found_however_many_steps_follow_the_input() {
    let start = Run::playwright(4000.0, in_two_stages(1500.0)).click(0.0);
    let run = (0..400).fold(start, |run, at| run.sleep(f64::from(at), 0.5));
    assert_eq!(run.count(500.0, 1).alone().latent.len(), 1);
}

#[test]
fn with_no_evidence_the_cause_is_unknown() {
    let findings = Run::still(5100.0).click(0.0).expect((10.0, 5010.0), 5000.0).fails().alone();
    let text = summary(&findings);
    assert!(text.contains("Its cause is unknown.") && text.contains("A passing run"), "{text}");
}

#[test]
fn an_effect_that_never_came_is_late_only_where_the_test_guessed_a_time() {
    let failed = |limit: f64| {
        Run::still(limit + 20.0).click(0.0).expect((10.0, limit + 10.0), limit).fails()
    };
    let passed = |limit| {
        Run::playwright(1500.0, |t| page(Some(2 + u64::from(t >= 200.0))))
            .click(0.0)
            .expect((10.0, 250.0), limit)
    };
    let findings = failed(1000.0).among([passed(1000.0)]);
    assert_eq!(blamed(&findings), lines(1, 2, None));
    assert_eq!(
        findings.races().next().unwrap().fix.remedies[0],
        Remedy::Longer("a.spec.ts:2".into())
    );
    assert_eq!(blamed(&failed(5000.0).among([passed(5000.0)])), None);
    assert_eq!(blamed(&failed(1000.0).alone()), None);
}

fn saves_and_reloads() -> Run {
    let run = Run::still(4000.0).click(0.0).request("POST /save", 5.0, 250.0);
    let run =
        run.with_last_request(|it| (it.failure, it.status) = (Some(RequestFailure::Aborted), None));
    run.input(100.0, "reload", "")
}

#[test]
fn a_save_that_the_test_cuts_off_is_a_race_whether_or_not_it_fails() {
    let failed =
        saves_and_reloads().click(400.0).click(500.0).expect((600.0, 3600.0), 5000.0).fails();
    assert_eq!(blamed(&failed.alone()), lines(1, 2, Some("/save")));
    let [latent] = &saves_and_reloads().alone().latent[..] else { panic!("not one") };
    assert!(latent.as_latent().contains("`POST /save` was cut off"), "{latent}");
}

#[test]
fn an_early_step_is_latent_only_if_what_it_used_changed() {
    let start = || Run::playwright(4000.0, in_two_stages(1500.0)).click(0.0);
    let latent = |run: Run| run.alone().latent.len();
    assert_eq!(latent(start().count(500.0, 1)), 1);
    assert_eq!(latent(start().click(500.0).expect((510.0, 1550.0), 5000.0)), 0);
    assert_eq!(latent(start().expect((10.0, 100.0), 5000.0).count(500.0, 1)), 0);
    assert_eq!(latent(start().count(2000.0, 1)), 0);
    // Its frame comes a little after the document has changed.
    assert_eq!(latent(start().count(1400.0, 1)), 0);

    let clicks_at = |y: u32| {
        let sliding = |t: f64| {
            let panel = Rect::new(40 + t.clamp(0.0, 1500.0) as u32 / 5, 300, 300, 200);
            [page(None), vec![Shape::Picture(panel, 1)]].concat()
        };
        let mut run = Run::playwright(4000.0, sliding).click(0.0).input(700.0, "click", "at");
        run.film.timeline.actions[1].point = Some(Point { x: 250.0, y: y.into() });
        latent(run)
    };
    assert_eq!((clicks_at(400), clicks_at(80)), (1, 0));
}

#[test]
fn a_wait_for_a_response_is_not_offered_where_it_could_end_on_another() {
    let typed = |earlier_end: f64| {
        let run = Run::still(5000.0).click(-300.0).request("GET /hints", -290.0, earlier_end);
        let run = run.click(0.0).request("GET /hints", 5.0, 3000.0).sleep(0.0, 500.0).input(
            500.0,
            "pressKeys",
            "Enter",
        );
        let findings = run.expect((510.0, 4000.0), 5000.0).fails().alone();
        let race = findings.races().next().unwrap();
        (race.fix.remedies[0].clone(), race.proof.as_ref().unwrap().nth)
    };
    assert!(matches!(typed(-100.0), (Remedy::Response { .. }, 2)));
    assert!(matches!(typed(100.0), (Remedy::Settle { .. }, 2)));
}

#[test]
fn a_sleep_is_idle_once_the_page_is_at_rest() {
    let run = Run::playwright(3000.0, in_two_stages(400.0)).click(0.0).sleep(0.0, 2000.0);
    let findings = run.expect((2000.0, 2010.0), 5000.0).alone();
    assert_eq!(
        findings.sleeps.iter().map(|it| (it.idle_ms, it.precedes_retry)).collect::<Vec<_>>(),
        [(1600.0, true)]
    );
}

#[test]
fn testdrivers_last_step_is_blamed_by_its_bytes_and_what_came_late() {
    let mut film = Film::of(loading(3000.0)).with_traffic(request(2010.0, 900.0, 4980.0, 58_000.0));
    let failure = Failure { t: ACTION_AT + 1500.0, message: "No row".into(), location: None };
    (film.timeline.passed, film.timeline.failure) = (Some(false), Some(failure));
    let race = |film: &Film| find_all(&[&film.story()])[0].races().next().cloned().unwrap();
    let (text, snippet) = (race(&film).to_string(), for_race(&race(&film), 0));
    assert!(
        text.contains("The wait after `click Load` ended 1.5 s too soon") && text.contains("58 kB"),
        "{text}"
    );
    assert_about(snippet.crop.map(|crop| crop.region), CONTENT);
    assert!(snippet.code.contains("await testdriver.wait("), "{}", snippet.code);

    let (command, description) = ("find".into(), "the first row".into());
    let lookup = Lookup {
        t: ACTION_AT + 1490.0,
        command,
        description,
        passed: Some(false),
        ..Lookup::default()
    };
    film.timeline.lookups = vec![lookup];
    assert!(for_race(&race(&film), 0).code.contains("testdriver.find(\"the first row\", {"));
}
