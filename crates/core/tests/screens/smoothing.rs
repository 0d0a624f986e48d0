//! Chromium's renders of 24 labels, in four sizes and six pairs of colours, with grey and with LCD
//! text smoothing.

use std::path::Path;

use stillframe_core::{cache::measure, geometry::Rect};

use crate::support::image;

/// For each label, whether a `find` of it and an `assert` of it alone would be risky.
fn risks(cached: &str, current: &str) -> Vec<[bool; 2]> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/screens/smoothing");
    let screens = [cached, current].map(|name| image(&folder.join(name).with_extension("png")));
    let of_label = |index: u32| {
        let place = Rect::new(index % 6 * 220 + 6, index / 6 * 44 + 2, 208, 42);
        let [cached, current] = screens.each_ref().map(|screen| screen.crop(place).unwrap());
        assert_ne!(cached, current);
        let measured = measure(&cached, &current, Some(Rect::new(6, 5, 190, 32))).unwrap();
        [measured.element.unwrap().risks_at_box, measured.screen_risks].map(|it| !it.is_empty())
    };
    (0..24).map(of_label).collect()
}

#[test]
fn other_smoothing_is_no_risk() {
    assert_eq!(risks("grey", "lcd"), [[false; 2]; 24]);
    assert_eq!(risks("lcd", "grey"), [[false; 2]; 24]);
}

#[test]
fn other_smoothing_hides_no_other_letter_or_ink() {
    assert_eq!(risks("grey", "lcd-other-letter"), [[true; 2]; 24]);
    assert_eq!(risks("grey", "lcd-other-ink"), [[true; 2]; 24]);
}
