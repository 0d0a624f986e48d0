//! The command line's tests try such files under a cap on memory and time.

use stillframe_session::limits;

use crate::support::*;

#[test]
fn a_line_may_be_as_long_as_the_limit_and_no_longer() {
    let padded =
        |length| format!("{HEADER}\n{{\"type\":\"gap\",\"t\":1{}}}\n", " ".repeat(length - 20));
    let limit = limits::LINE_BYTES as usize;
    assert_eq!(open_tree(&tree_with(&padded(limit))).unwrap().timeline().gaps, [1.0]);
    assert_refused(open_tree(&tree_with(&padded(limit + 1))), &["line 2", "limit of 4 MiB"]);
}

#[test]
fn a_zip_that_understates_a_size_is_read_no_further() {
    let mut bytes = zip(&tree_with(&format!("{HEADER}{}", "\n".repeat(100_000))), PACKINGS[1]);
    let size = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap() + 24;
    bytes[size + 1..size + 4].fill(0);
    assert_refused(open_bytes(bytes), &["session.jsonl", "damaged"]);
}

#[test]
fn zips_nest_only_so_far() {
    let mut bytes = saved(&fixture());
    for _ in 0..limits::ZIP_DEPTH {
        assert!(open_bytes(&bytes).is_ok());
        bytes = zip(&vec![file("a.zip", bytes)], PACKINGS[1]);
    }
    assert_refused(open_bytes(bytes), &["nested past the limit"]);
}

#[test]
fn a_huge_screen_is_refused() {
    assert_refused(open_bytes(HEADER.replace("16,8", "60000,60000")), &["line 1", "60000x60000"]);
}
