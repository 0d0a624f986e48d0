//! Which requests are in flight.

use stillframe_core::measure::{
    InFlight,
    RequestEvent::{self, *},
};

fn sent(kind: &str, frame: &str) -> RequestEvent {
    sent_with(kind, frame, &["User-Agent"])
}

fn sent_with(kind: &str, frame: &str, headers: &[&str]) -> RequestEvent {
    let headers = headers.iter().map(ToString::to_string).collect();
    Sent { url: "https://a.example/".into(), kind: kind.into(), frame: frame.into(), headers }
}

fn answered(cache_control: &str) -> RequestEvent {
    Answered { cache_control: cache_control.into() }
}

/// The count after each event.
fn counts<const N: usize>(events: [(f64, &str, RequestEvent); N]) -> [u32; N] {
    let mut requests = InFlight::default();
    requests.set_top_frame("top".into());
    events.map(|(t, id, event)| {
        requests.observe(t, id, event);
        requests.count(t)
    })
}

#[test]
fn a_request_counts_once_until_it_ends_and_a_stream_never() {
    let events = [
        (0.0, "a", sent("XHR", "top")),
        (1.0, "a", sent("XHR", "top")),
        (2.0, "b", sent("EventSource", "top")),
        (3.0, "c", sent("ping", "top")),
        (
            4.0,
            "d",
            Sent {
                url: "data:,".into(),
                kind: "image".into(),
                frame: "top".into(),
                headers: Vec::new(),
            },
        ),
        (5.0, "b", Ended),
        (6.0, "a", Ended),
    ];
    assert_eq!(counts(events), [1, 1, 1, 1, 1, 1, 0]);
}

#[test]
fn an_unstored_fetch_ends_after_a_second_of_silence() {
    let events = [
        (0.0, "a", sent("Fetch", "top")),
        (5000.0, "a", answered("private, no-store")),
        (5900.0, "a", Received),
        (6800.0, "other", Received),
        (6900.0, "other", Received),
    ];
    assert_eq!(counts(events), [1, 1, 1, 1, 0]);
}

#[test]
fn a_new_document_ends_the_requests_of_the_old_one() {
    let events = [
        (0.0, "poll", sent("xhr", "top")),
        (1.0, "ad", sent("xhr", "inner")),
        (2.0, "next ad", sent("document", "inner")),
        (3.0, "next ad", answered("")),
        (4.0, "next page", sent("Document", "top")),
        (5.0, "next page", answered("")),
    ];
    assert_eq!(counts(events), [1, 2, 3, 2, 3, 1]);
}

#[test]
fn a_workers_script_and_a_prefetch_never_count() {
    let events = [
        (0.0, "worker", sent_with("script", "top", &["accept"])),
        (1.0, "prefetch", sent_with("other", "top", &["user-agent", "Sec-Purpose"])),
        (2.0, "script", sent("script", "top")),
        (3.0, "script of a source with no headers", sent_with("script", "top", &[])),
    ];
    assert_eq!(counts(events), [0, 0, 1, 2]);
}

#[test]
fn the_newest_request_is_told_from_older_ones() {
    let mut requests = InFlight::default();
    let events = [("a", sent("xhr", "top")), ("b", sent("xhr", "top")), ("a", Ended), ("b", Ended)];
    let newest = events.map(|(id, event)| {
        requests.observe(0.0, id, event);
        requests.newest()
    });
    assert_eq!(newest, [1, 2, 2, 0]);
}
