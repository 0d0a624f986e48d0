//! Options, entries and advice, over sessions.

use std::{cell::Cell, rc::Rc};

use serde_json::{Value, json};
use stillframe_core::{
    cache::{
        Chosen, LookupReport, Matcher, MissKind, Screens, Settings, Tally, Thresholds, cache_key,
        suggest,
    },
    frames::Paused,
    geometry::{Rect, Size},
    pixels::Image,
    text::code::{for_cached_call, for_cached_client},
    timeline::{Frame, ImageId, Lookup, Timeline},
};

use crate::support::{corpus, image};

const SCREENS: [&str; 5] = [
    "identical.cached",
    "clock-changed.current",
    "banner-pushes-down.current",
    "save-becomes-delete.current",
    "disabled.current",
];
const ORIGINAL: u32 = 0;
const CLOCK: u32 = 1;
const BANNER: u32 = 2;
const DELETE: u32 = 3;
const DISABLED: u32 = 4;

/// Pauses before every second piece of work.
#[derive(Default)]
struct Corpus {
    checkpoints: Cell<usize>,
    loads: usize,
}

impl Screens for Corpus {
    fn load(&mut self, _: usize, id: ImageId) -> Result<Rc<Image>, String> {
        self.loads += 1;
        let name = SCREENS.get(id.0 as usize).ok_or("the image is missing")?;
        Ok(Rc::new(image(&corpus().join(format!("cache/{name}.png")))))
    }

    fn checkpoint(&self, _: usize) -> Result<(), Paused> {
        self.checkpoints.set(self.checkpoints.get() + 1);
        if self.checkpoints.get().is_multiple_of(2) { Err(Paused) } else { Ok(()) }
    }
}

fn find(description: &str, screen: u32) -> Lookup {
    Lookup {
        command: "find".into(),
        description: description.into(),
        image: Some(ImageId(screen)),
        location: Some(format!("shop.test.js:{}", description.len())),
        boxes: vec![Rect::new(349, 592, 120, 45)],
        ..Default::default()
    }
}

fn run(lookups: Vec<Lookup>) -> Timeline {
    Timeline {
        name: "shop".into(),
        os: "linux".into(),
        resolution: Size::new(1366, 768),
        options: json!({"cacheKey": "00112233aabbccdd"}),
        lookups,
        passed: Some(true),
        ..Default::default()
    }
}

fn match_one_of(timelines: &[&Timeline], current: usize) -> Vec<LookupReport> {
    let (mut matcher, mut screens) = (Matcher::default(), Corpus::default());
    (0..100).find_map(|_| matcher.match_session(timelines, current, &mut screens).ok()).unwrap()
}

fn match_last(timelines: &[&Timeline]) -> Vec<LookupReport> {
    match_one_of(timelines, timelines.len() - 1)
}

#[test]
fn the_key_is_the_start_of_the_hash_of_the_text() {
    assert_eq!(cache_key(b"abc"), "ba7816bf8f01cfea");
    assert_eq!(cache_key(b"caf\xe9"), cache_key("caf\u{fffd}".as_bytes()));
}

#[test]
fn thresholds_follow_their_priority() {
    let client = json!({"cache": {"thresholds": {"find": {"screen": 0.02, "element": 0.9}, "assert": 0.03}}});
    let per_call =
        json!({"cache": {"thresholds": {"screen": 0.1, "element": 0.7}}, "cacheThreshold": 0.2});
    let (none, off) = (Value::Null, json!({"cache": false}));
    let cases = [
        ("find", &none, json!(null), (0.05, 0.8)),
        ("find", &client, json!(null), (0.02, 0.9)),
        ("find", &client, json!(0.3), (0.3, 0.9)),
        ("findAll", &client, json!({"cacheThreshold": 0.2}), (0.2, 0.9)),
        ("find", &client, per_call.clone(), (0.1, 0.7)),
        ("find", &json!({"cacheThreshold": {"find": 0.5}}), json!(null), (0.05, 0.8)),
        ("find", &json!({"cache": {"enabled": false}}), json!(null), (0.05, 0.8)),
        ("find", &off, per_call, (-1.0, -1.0)),
        ("assert", &none, json!(null), (0.05, 0.8)),
        ("assert", &client, json!(null), (0.03, 0.9)),
        ("assert", &client, json!({"threshold": 0.01}), (0.01, 0.9)),
        ("assert", &client, json!({"threshold": 0.01, "cache": {"threshold": 0.04}}), (0.04, 0.9)),
        ("assert", &off, json!(null), (-1.0, -1.0)),
        ("assert", &off, json!({"threshold": 0.01}), (0.01, -1.0)),
    ];
    for (command, client, options, (screen, element)) in cases {
        let lookup = Lookup { command: command.into(), options, ..Default::default() };
        let resolved = Settings::resolve(client, &lookup).thresholds;
        assert_eq!(resolved, Thresholds { screen, element }, "{client} {lookup:?}");
    }

    let sent = Lookup { options: json!(0.3), sent: json!({"screen": 0.05}), ..find("Save", 0) };
    assert_eq!(
        Settings::resolve(&client, &sent).thresholds,
        Thresholds { screen: 0.05, element: 0.9 }
    );
}

#[test]
fn a_miss_names_the_first_condition_that_failed() {
    type Edit = fn(&mut Timeline, &mut Timeline);
    let cases: [(Edit, MissKind, &str); 12] = [
        (|_, new| new.options["cache"] = false.into(), MissKind::CacheOff, "off"),
        (|_, new| new.lookups[0].sent = json!({"screen": -1}), MissKind::CacheOff, "TD_NO_CACHE"),
        (|_, new| new.options = Value::Null, MissKind::NoKey, "no cache key"),
        (|old, _| old.lookups.clear(), MissKind::NoEntry, "No earlier session"),
        (|old, _| old.lookups[0].passed = Some(false), MissKind::NoEntry, "failed there"),
        (
            |_, new| new.lookups[0].cache_key = Some("f".repeat(16)),
            MissKind::Key,
            "test file changed",
        ),
        (|_, new| new.lookups[0].description = "save".into(), MissKind::Description, "\"Save\""),
        (
            |old, _| (old.options, old.test) = (Value::Null, Some(Default::default())),
            MissKind::Key,
            "another test file",
        ),
        (|_, new| new.os = "windows".into(), MissKind::Os, "made on linux"),
        (|_, new| new.resolution = Size::new(1920, 1080), MissKind::Resolution, "1366x768"),
        (|old, _| old.passed = Some(false), MissKind::NotPassed, "did not pass"),
        (|old, _| old.lookups[0].image = Some(ImageId(99)), MissKind::Unknown, "is missing"),
    ];
    for (edit, kind, words) in cases {
        let (mut old, mut new) =
            (run(vec![find("Save", ORIGINAL)]), run(vec![find("Save", CLOCK)]));
        edit(&mut old, &mut new);
        let verdict = match_last(&[&old, &new]).remove(0).verdict;
        assert!(verdict.to_string().contains(words), "{verdict}");
        assert_eq!(verdict.miss.unwrap().kind, kind);
    }
}

#[test]
fn each_lookup_gets_the_closest_entry_of_the_runs_that_started_earlier() {
    let started = |day: u8, lookups| Timeline {
        started_at: Some(format!("2026-03-0{day}T09:00:00.000Z")),
        ..run(lookups)
    };
    let today = started(2, vec![find("Save", CLOCK), find("Save", BANNER), find("Save", DISABLED)]);
    let yesterday = started(1, vec![find("Save", BANNER), find("Save", ORIGINAL)]);
    let tomorrow = started(3, vec![find("Save", DISABLED)]);
    let reports = match_one_of(&[&tomorrow, &today, &yesterday], 1);

    let entries: Vec<_> =
        reports.iter().map(|report| report.entry.as_ref().unwrap().lookup).collect();
    assert_eq!(entries, [Some(1), Some(0), Some(1)]);
    let strategies: Vec<_> =
        reports.iter().map(|report| report.modelled.strategy.as_deref()).collect();
    assert_eq!(strategies, [Some("pixeldiff"), Some("exact"), Some("pixeldiff")]);
    assert_eq!(reports[0].modelled.created_at, yesterday.started_at);
    assert!(!reports[0].verdict.is_risky() && reports[2].verdict.is_risky());
    assert!(!reports[0].under(Thresholds { screen: 0.0001, element: 0.8 }).hit);
}

#[test]
fn the_screenshot_that_the_server_kept_stands_in_for_an_earlier_run() {
    let reported =
        json!({"hit": true, "strategy": "pixeldiff", "imageUrl": "https://example.com/a.png"});
    let lookup = Lookup { cached_image: Some(ImageId(ORIGINAL)), reported, ..find("Save", DELETE) };
    let report = match_last(&[&run(vec![lookup])]).remove(0);
    assert!(report.verdict.is_risky() && report.reported.unwrap().hit);
    assert_eq!(report.modelled.image_url.as_deref(), Some("https://example.com/a.png"));
}

#[test]
fn advice_stops_risky_hits_and_wins_safe_ones() {
    let names = ["Save \"it\"\n`${x}`", "Pay", "Send", "Order"];
    let old = run(names.map(|name| find(name, ORIGINAL)).into());
    let screens = [DELETE, BANNER, BANNER, CLOCK];
    let new =
        run(names.into_iter().zip(screens).map(|(name, screen)| find(name, screen)).collect());
    let reports = match_last(&[&old, &new]);

    let advice = suggest(&reports);
    assert_eq!(advice.before, Tally { safe_hits: 1, risky_hits: 1, misses: 2 });
    assert_eq!(advice.after, Tally { safe_hits: 3, risky_hits: 0, misses: 1 });
    assert!(
        for_cached_client(&advice.client.unwrap())
            .contains("find: { screen: 0.07, element: 0.95 }")
    );

    let alone = suggest(&reports[..1]);
    assert_eq!(alone.client, None);
    let code = for_cached_call(&alone.calls[0], 1);
    assert!(code.starts_with(r#"// find "Save \"it\"\n`${x}`" at "shop.test.js:16""#), "{code}");
    assert!(
        code.ends_with(
            "const cache1 = { cache: { thresholds: { screen: 0.05, element: 0.95 } } };"
        )
    );
    assert_eq!(suggest(&reports[3..]).calls, []);
}

#[test]
fn a_lookup_in_a_gap_is_not_judged_by_the_frame_before_it() {
    let old = run(vec![find("Save", ORIGINAL)]);
    let mut new = run(vec![Lookup { t: 900.0, image: None, ..find("Save", ORIGINAL) }]);
    new.frames =
        vec![Frame { t: 0.0, image: ImageId(ORIGINAL), source: 0, lossy: false, look: false }];
    assert!(match_last(&[&old, &new])[0].verdict.hit);
    new.gaps = vec![500.0];
    assert_eq!(match_last(&[&old, &new])[0].verdict.miss.unwrap().kind, MissKind::Unknown);
}

#[test]
fn a_chosen_threshold_goes_to_each_call_that_would_override_the_client() {
    let own = json!({"cache": {"thresholds": {"screen": 0.2}}});
    let lookups = vec![find("save", ORIGINAL), Lookup { options: own, ..find("delete", ORIGINAL) }];
    let reports = match_one_of(&[&run(lookups)], 0);
    let advice = Chosen { screen: Some(0.01), element: None }.advice(&reports);
    let wanted = Thresholds { screen: 0.01, element: 0.8 };
    assert_eq!(advice.client.unwrap().find, wanted);
    let calls = Vec::from_iter(advice.calls.iter().map(|it| (&*it.description, it.thresholds)));
    assert_eq!(calls, [("delete", wanted)]);
    assert_eq!(Chosen { screen: Some(0.01), element: None }.advice(&reports[1..]).client, None);
    assert_eq!(Chosen { screen: None, element: Some(0.9) }.advice(&reports).calls, []);
}

#[test]
fn a_repeated_lookup_is_not_measured_again_and_finds_its_own_turn() {
    let screens = (0..3000).map(|turn| if turn == 2000 { BANNER } else { ORIGINAL });
    let timeline = run(screens.map(|screen| find("Save", screen)).collect());
    let (mut matcher, mut screens) = (Matcher::default(), Corpus::default());
    let mut loads_for = |current| {
        let reports = (0..100)
            .find_map(|_| matcher.match_session(&[&timeline; 3], current, &mut screens).ok());
        let turns =
            reports.unwrap().into_iter().map(|report| report.entry.unwrap().lookup.unwrap());
        assert!(turns.eq(0..3000));
        std::mem::take(&mut screens.loads)
    };
    assert!(loads_for(1) < 20);
    assert_eq!(loads_for(2), 2, "each of its screens is read once, to know it again");
}
