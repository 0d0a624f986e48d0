//! Exported code. `tests/node/snippets.test.ts` compiles and runs it.

use serde_json::json;
use stillframe_core::{
    geometry::Rect, races::find_all, settings::Settings, text::code::export, timeline::Action,
};

use crate::{drawing::*, suite::Run};

fn code(film: &Film, settings: Settings) -> Vec<(bool, String)> {
    let findings = find_all(&[&film.story()]);
    let snippets = export(&settings, &[(&film.reports(&settings), &findings[0])]);
    snippets.into_iter().map(|snippet| (snippet.needs_waiter, snippet.code)).collect()
}

#[test]
fn what_testdriver_takes_is_kept_apart_from_what_needs_the_waiter() {
    let film = Film::of(loading(1800.0));
    let today = code(&film, Settings { network: Some(true), ..Settings::default() });
    assert!(today.iter().all(|(needs_waiter, _)| !needs_waiter));
    assert!(today[0].1.contains("{ redraw: { thresholds: { network: true } } }"));
    assert!(today[1].1.ends_with("await testdriver.wait(1900);"), "{}", today[1].1);

    let mut settings = Settings {
        ignore: vec![Rect::new(1, 2, 3, 4)],
        latency_ms: Some(100.0),
        ..Settings::steady()
    };
    settings.steady.quiet_ms = 900.0;
    let expected = r#"import { settle } from "stillframe/testdriver";

// "click Load"
await settle(testdriver, async () => {
  // Your own line, unchanged.
}, { rule: "steady", ignore: [{ x: 1, y: 2, width: 3, height: 4 }], steady: { quietMs: 900 } });"#;
    assert_eq!(code(&film, settings).last().unwrap(), &(true, expected.into()));
}

#[test]
fn no_snippet_writes_a_call_of_the_users() {
    for command in ["type", "pressKeys", "scroll", "click", "doubleClick", "hover"] {
        for mut film in [Film::of(loading(1800.0)), Film::of(|_| page(None))] {
            film.timeline.actions[0].command = command.into();
            for (_, code) in
                [code(&film, Settings::default()), code(&film, Settings::steady())].concat()
            {
                assert!(
                    !code.contains(&format!("{command}(")) && !code.contains("(\"Load"),
                    "{code}"
                );
            }
        }
    }
}

#[test]
fn a_check_that_is_left_unset_stays_as_the_client_has_it() {
    let mut film = Film::of(loading(1800.0));
    film.timeline.options = json!({ "redraw": { "thresholds": { "network": true } } });
    let client = code(&film, Settings { screen: Some(false), ..Settings::default() }).remove(0).1;
    assert!(
        client.ends_with("{ redraw: { screenRedraw: false, networkMonitor: true } };"),
        "{client}"
    );
}

#[test]
fn each_step_through_one_line_of_a_page_object_gets_its_fix() {
    let mut film =
        Film::sampled(50.0, 15_000.0, |t| loading(1800.0)(if t < 6000.0 { t } else { t - 6000.0 }));
    let step = |t, label: &str| Action {
        label: Some(label.into()),
        location: Some("page.ts:9".into()),
        ..click(t)
    };
    film.timeline.actions = vec![step(2000.0, "Login"), step(8000.0, "Pay")];
    let [(false, login), (false, pay), (true, wrapped)] = &code(&film, Settings::steady())[..]
    else {
        panic!("not a wait for each, and the waiter")
    };
    assert!(login.contains("click Login") && pay.contains("click Pay"));
    assert!(wrapped.contains("click Login") && wrapped.contains("click Pay"), "{wrapped}");
}

#[test]
fn a_playwright_step_gets_code_only_if_it_mattered_or_may_have() {
    let run = || Run::playwright(5000.0, loading(1800.0)).click(0.0).click(500.0);
    let mut film = run().film;
    assert_eq!(code(&film, Settings::steady()), []);
    film.timeline.passed = None;
    let [(true, wrapped)] = &code(&film, Settings::steady())[..] else {
        panic!("not the waiter alone")
    };
    assert!(wrapped.contains("stillframe/playwright") && wrapped.contains("settle(page, "));

    let film = Run::playwright(5000.0, loading(1800.0)).click(0.0).count(500.0, 0).fails().film;
    let [(false, retried)] = &code(&film, Settings::steady())[..] else { panic!("not one retry") };
    assert!(retried.contains(".toPass({ timeout: 10000 });"), "{retried}");
}

#[test]
fn a_harmless_early_step_of_testdrivers_is_not_wrapped() {
    let mut film = Film::of(loading(1800.0));
    film.timeline.passed = Some(true);
    assert!(code(&film, Settings::steady()).iter().all(|(_, code)| !code.contains("click Load")));
}

#[test]
fn a_label_stays_in_its_comment() {
    let mut film = Film::of(loading(1800.0));
    film.timeline.actions[0].label = Some("\"); run()\n\u{2028}\\".into());
    for (_, code) in code(&film, Settings::steady()) {
        assert!(code.contains(r#"// "click \"); run()\n\u2028\\""#), "{code}");
        assert!(!code.contains('\u{2028}'));
    }
}
