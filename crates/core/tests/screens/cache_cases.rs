//! One lookup at a time: the corpus's cases, and more made from its screens.

use serde_json::{Value, from_value};
use stillframe_core::{
    cache::{MissKind, RiskKind, Strategy, Thresholds, Verdict, heat_map, judge, measure},
    geometry::Rect,
    pixels::{Image, locate},
};

use crate::support::{corpus, filled, image, json, named, painted, pasted};

const WHITE: [u8; 4] = [255; 4];
const SAVE: Rect = Rect::new(353, 596, 112, 37);

fn screen(name: &str) -> Image {
    image(&corpus().join("cache").join(format!("{name}.png")))
}

fn verdict(cached: &Image, current: &Image, element: Option<Rect>) -> Verdict {
    judge(&measure(cached, current, element).unwrap(), Thresholds::default())
}

/// The risks of a `find` that must hit.
fn risks(cached: &Image, current: &Image, element: Rect) -> Vec<RiskKind> {
    let verdict = verdict(cached, current, Some(element));
    assert!(verdict.hit, "{verdict}");
    verdict.risks.iter().map(|risk| risk.kind()).collect()
}

fn moved(screen: &Image, rect: Rect, x: u32, y: u32) -> Image {
    pasted(&filled(screen, rect, WHITE), &screen.crop(rect).unwrap(), x, y)
}

fn assert_close(found: f64, expected: &Value) {
    assert!((found - expected.as_f64().unwrap()).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn the_corpus_gives_its_measures_and_its_risks() {
    let folder = corpus().join("cache");
    for case in json(&folder.join("cases.json")).as_array().unwrap() {
        let name = case["name"].as_str().unwrap();
        let (cached, current) = (named(&folder, &case["cached"]), named(&folder, &case["current"]));
        let measured =
            measure(&cached, &current, from_value(case["box"].clone()).unwrap()).unwrap();
        assert_eq!(measured.screen_diff, case["screenDiff"], "{name}");
        if let Some(element) = &measured.element {
            assert_close(element.at_box.score, &case["scoreAtBox"]);
            assert_close(element.scales[0].score, &case["best"]["score"]);
            let found = locate(&current, &named(&folder, &case["crop"])).unwrap();
            assert_close(found.score, &case["best"]["score"]);
            if case["ties"] == 1 {
                assert!(case["best"]["x"] == found.x && case["best"]["y"] == found.y, "{name}");
            }
        }

        let (strategy, risks): (_, &[_]) = match name {
            "identical" => (Some(Strategy::Exact), &[]),
            "clock-changed" | "tiny-icon" => (Some(Strategy::PixelDiff), &[]),
            "moved-8px" => (Some(Strategy::Template), &[]),
            "save-becomes-delete-loose-box" | "large-card" => {
                (Some(Strategy::PixelDiff), &[RiskKind::ContentChanged])
            }
            "disabled" => (Some(Strategy::PixelDiff), &[RiskKind::Recolored]),
            "row-inserted" => (Some(Strategy::PixelDiff), &[RiskKind::LookAlikes]),
            "flat-crop" => (Some(Strategy::PixelDiff), &[RiskKind::Featureless]),
            "assert-payment-failed" | "assert-clock-changed" => {
                (Some(Strategy::PixelDiff), &[RiskKind::ScreenChanged])
            }
            _ => (None, &[]),
        };
        let verdict = judge(&measured, Thresholds::default());
        let kinds: Vec<_> = verdict.risks.iter().map(|risk| risk.kind()).collect();
        assert_eq!((verdict.strategy, &kinds[..]), (strategy, risks), "{name}: {verdict:?}");
    }
}

#[test]
fn a_miss_gives_its_margin_and_its_best_candidate() {
    let banner =
        verdict(&screen("identical.cached"), &screen("banner-pushes-down.current"), Some(SAVE));
    assert_eq!(banner.to_string(), "5.9 % of the screen differs; 5 % is allowed.");
    assert_close(banner.miss.unwrap().margin.unwrap(), &0.0091.into());

    let relabelled =
        verdict(&screen("identical.cached"), &screen("save-becomes-delete.current"), Some(SAVE));
    assert_eq!(relabelled.miss.unwrap().kind, MissKind::Element);
    assert_eq!(relabelled.to_string(), "The best candidate scores 0.76 at 353,596; 0.8 is needed.");

    let button = Some(Rect::new(1228, 75, 114, 36));
    let best =
        verdict(&screen("zoom-125.cached"), &screen("zoom-125.current"), button).place.unwrap();
    assert_eq!((best.scale, best.rect.x, best.rect.width), (1.25, 1194, 142));
    assert!((best.score - 0.79).abs() < 0.01, "{best:?}");
}

#[test]
fn an_assert_boxes_what_changed() {
    let (cached, current) =
        (screen("assert-payment-failed.cached"), screen("assert-payment-failed.current"));
    let regions = &verdict(&cached, &current, None).risks[0].regions;
    assert!(
        regions.len() == 1 && Rect::new(1000, 248, 140, 20).contains(regions[0]),
        "{regions:?}"
    );
    assert_eq!(verdict(&cached, &cached, None).risks, []);

    let faint = filled(&cached, Rect::new(1000, 500, 90, 30), [240, 240, 240, 255]);
    assert!(verdict(&cached, &faint, None).is_risky());
}

#[test]
fn an_element_that_only_moved_has_no_risk() {
    let cached = screen("identical.cached");
    let loose = SAVE.grown(4);
    for (x, y) in [(loose.x + 1, loose.y), (loose.x + 2, loose.y + 1), (700, 680)] {
        assert_eq!(risks(&cached, &moved(&cached, loose, x, y), loose), [], "{x},{y}");
    }
    let label = Rect::new(270, 551, 261, 18);
    let before = cached.crop(Rect { x: label.x - 1, ..label }).unwrap();
    let half_a_pixel = painted(&cached, label, |x, y, pixel| {
        let left = before.rgba().as_chunks::<4>().0[(y * label.width + x) as usize];
        [0, 1, 2, 3].map(|c| pixel[c].midpoint(left[c]))
    });
    assert_eq!(risks(&cached, &half_a_pixel, label), []);
}

#[test]
fn one_other_digit_is_a_change_of_content() {
    let cached = screen("identical.cached");
    let (field, nine) = (Rect::new(610, 366, 337, 35), Rect::new(623, 376, 9, 16));
    let current = pasted(&cached, &cached.crop(nine).unwrap(), 648, 376);
    assert_eq!(risks(&cached, &current, field), [RiskKind::ContentChanged]);
}

#[test]
fn a_label_that_grew_past_its_box_is_a_change_of_content() {
    let cached = screen("identical.cached");
    let word = cached.crop(Rect::new(262, 222, 46, 20)).unwrap();
    let portland = Rect::new(262, 375, 56, 18);
    assert_eq!(
        risks(&cached, &pasted(&cached, &word, 321, 374), portland),
        [RiskKind::ContentChanged]
    );
    assert_eq!(risks(&cached, &pasted(&cached, &word, 340, 374), portland), []);
}

#[test]
fn other_colours_are_told_from_other_content() {
    let cached = screen("identical.cached");
    let recolorings: [fn([u8; 4]) -> [u8; 4]; 3] = [
        |pixel| pixel.map(|level| level.midpoint(255)),
        |[r, g, b, a]| [r / 2, g / 2, b / 2, a],
        |pixel| pixel.map(|level| (u16::from(level) * 255).isqrt() as u8),
    ];
    for recolor in recolorings {
        let current = painted(&cached, SAVE, |_, _, pixel| recolor(pixel));
        assert_eq!(risks(&cached, &current, SAVE), [RiskKind::Recolored]);
    }
}

#[test]
fn the_last_of_two_look_alikes_is_not_trusted() {
    let one = screen("identical.cached");
    let two = pasted(&one, &one.crop(SAVE).unwrap(), 353, 700);
    assert_eq!(risks(&two, &one, SAVE), [RiskKind::LookAlikes]);
    assert_eq!(risks(&one, &two, SAVE), [RiskKind::LookAlikes]);
    assert_eq!(risks(&two, &filled(&two, Rect::new(1100, 400, 30, 9), [0, 0, 0, 255]), SAVE), []);
}

#[test]
fn another_button_at_the_cached_place_is_named_as_such() {
    let (cached, loose) = (screen("identical.cached"), SAVE.grown(4));
    let current =
        pasted(&screen("save-becomes-delete.current"), &cached.crop(loose).unwrap(), 480, 592);
    assert_eq!(risks(&cached, &current, loose), [RiskKind::Displaced, RiskKind::ContentChanged]);
}

#[test]
fn a_hit_at_another_scale_is_a_risk() {
    let (cached, loose) = (screen("identical.cached"), SAVE.grown(4));
    let half = cached.crop(loose).unwrap().shrink([60, 22].into()).unwrap();
    let current = pasted(&filled(&cached, loose, WHITE), &half, 600, 700);
    assert_eq!(risks(&cached, &current, loose), [RiskKind::Rescaled]);
}

#[test]
fn the_rivals_and_the_heat_map_show_every_edit_button() {
    let (cached, current) = (screen("zoom-125.cached"), screen("row-inserted.current"));
    let edit = Rect::new(1197, 390, 53, 27);
    let element = measure(&cached, &current, Some(edit)).unwrap().element.unwrap();
    assert_eq!(element.best.rect, edit);
    assert_eq!(element.rivals.iter().filter(|rival| rival.score == 1.0).count(), 11);

    let heat = heat_map(&cached, edit, 1.0, &current, 200).unwrap();
    assert!(heat.size.width <= 200 && heat.scores.len() as u64 == heat.size.area());
    let at =
        |x: u32, y: u32| heat.scores[(y / heat.step * heat.size.width + x / heat.step) as usize];
    assert!(at(1197, 222) > 250 && at(1197, 432) > 250 && at(600, 735) == 0);
}
