//! Exported code. `tests/node/snippets.test.ts` compiles and runs it.

use serde_json::json;
use stillframe_core::{geometry::Rect, settings::Settings, text::code::export, timeline::Action};

use crate::drawing::*;

fn code(film: &Film, settings: Settings) -> Vec<(bool, String)> {
    let snippets = export(&settings, [&film.reports(&settings)]);
    snippets.into_iter().map(|snippet| (snippet.needs_waiter, snippet.code)).collect()
}

#[test]
fn what_testdriver_takes_is_kept_apart_from_what_needs_the_waiter() {
    let film = Film::of(loading(1800.0));
    let today = code(&film, Settings { network: Some(true), ..Settings::default() });
    assert!(today.iter().all(|(needs_waiter, _)| !needs_waiter));
    assert!(today[0].1.contains("{ redraw: { thresholds: { network: true } } }"));
    assert!(today[1].1.contains(".found())\n  throw new Error"), "{}", today[1].1);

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
    for (_, code) in code(&film, Settings::steady()) {
        assert!(code.contains("click Login") && code.contains("click Pay"), "{code}");
    }
}

#[test]
fn a_playwright_recording_gets_playwright_code() {
    let mut film = Film::of(loading(1800.0));
    film.timeline.producer = Some("Playwright 1.50 trace".into());
    let [(true, code)] = &code(&film, Settings::steady())[..] else {
        panic!("not the waiter alone")
    };
    assert!(code.contains("stillframe/playwright") && code.contains("settle(page, "));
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
