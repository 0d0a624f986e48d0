use serde_json::from_value;
use sha2::{Digest, Sha256};
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::{DiffError, DiffOptions, Image, Region, changes, compare, diff, diff_image},
};

use crate::support::{corpus, filled, image, json, named, public, white};

const BLACK: [u8; 4] = [0, 0, 0, 255];

fn quarter(image: &Image) -> Image {
    image.shrink(Size::new(image.size().width / 4, image.size().height / 4)).unwrap()
}

#[test]
fn counts_match_pixelmatch_at_full_and_quarter_size() {
    let count = |a: &Image, b: &Image| diff(a, b, &DiffOptions::default()).unwrap().pixels;
    for pair in json(&corpus().join("pixels.json"))["pairs"].as_array().unwrap() {
        let (a, b) = (named(&corpus(), &pair["a"]), named(&corpus(), &pair["b"]));
        assert_eq!(count(&a, &b), pair["pixels"], "{pair}");
        assert_eq!(count(&quarter(&a), &quarter(&b)), pair["pixelsQuarter"], "{pair}");
    }
}

#[test]
fn resized_bytes_match_jimp() {
    for case in json(&corpus().join("pixels.json"))["resize"].as_array().unwrap() {
        let resized = quarter(&named(&corpus(), &case["image"]));
        assert_eq!(format!("{:x}", Sha256::digest(resized.rgba())), case["sha256"], "{case}");
    }
}

#[test]
#[ignore = "needs STILLFRAME_PUBLIC"]
fn the_cases_of_pixelmatch_give_its_counts_and_pictures() {
    let folder = public("pixelmatch");
    let pictures = "1diff 1diffdefaultthreshold 1diffmask 1emptydiffmask 2diff 3diff 4diff 5diff \
                    6diff 6empty 7diff 8diff";
    let cases = json(&folder.join("expected.json"));
    for (case, picture) in cases.as_array().unwrap().iter().zip(pictures.split_whitespace()) {
        let (a, b) = (named(&folder, &case["a"]), named(&folder, &case["b"]));
        let options = from_value(case["options"].clone()).unwrap();
        let style = from_value(case["options"].clone()).unwrap();
        assert_eq!(diff(&a, &b, &options).unwrap().pixels, case["pixels"], "{case}");
        let expected = image(&folder.join(picture).with_extension("png"));
        assert_eq!(diff_image(&a, &b, &options, &style).unwrap(), expected, "{case}");
    }
}

#[test]
fn changes_group_into_regions_by_their_gap() {
    let boxes = [Rect::new(10, 10, 30, 8), Rect::new(46, 12, 4, 4), Rect::new(90, 50, 3, 20)];
    let blank = white(100, 80);
    let marked = boxes.iter().fold(blank.clone(), |image, &rect| filled(&image, rect, BLACK));
    let found = changes(&blank, &marked, &DiffOptions::default()).unwrap();
    let region = |bounds, pixels| Region { bounds, pixels };
    assert_eq!(found.regions(6), [region(boxes[0].union(boxes[1]), 256), region(boxes[2], 60)]);
    assert_eq!(found.regions(40).len(), 1);
    assert_eq!(found.bounds(), Some(Rect::new(10, 10, 83, 60)));
}

#[test]
fn a_faint_change_is_raw_but_not_counted() {
    let area = Rect::new(3, 4, 20, 5);
    let (a, b) = (white(40, 20), filled(&white(40, 20), area, [245, 245, 245, 255]));
    let found = |tolerance| compare(&a, &b, &DiffOptions::default(), tolerance).unwrap();
    assert!(found(9).counted.is_empty() && found(10).raw.is_empty());
    assert_eq!(found(9).raw.bounds(), Some(area));
}

#[test]
fn unequal_sizes_and_bad_thresholds_are_refused() {
    let (wide, tall) = (white(16, 9), white(9, 16));
    let sizes = DiffError::Sizes(wide.size(), tall.size());
    assert_eq!(diff(&wide, &tall, &DiffOptions::default()), Err(sizes));
    for threshold in [-0.1, 1.5, f64::NAN] {
        let options = DiffOptions { threshold, ..Default::default() };
        assert!(matches!(diff(&wide, &wide, &options), Err(DiffError::Threshold(_))));
    }
}
