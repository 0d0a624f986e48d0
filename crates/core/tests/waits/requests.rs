//! Which requests are in flight, and how each ends.

use stillframe_core::{
    measure::{
        InFlight,
        RequestEvent::{self, *},
    },
    timeline::RequestFailure,
};

fn sent(kind: &str, frame: &str) -> RequestEvent {
    sent_with(kind, frame, &["User-Agent"])
}

fn sent_with(kind: &str, frame: &str, headers: &[&str]) -> RequestEvent {
    let headers = headers.iter().map(ToString::to_string).collect();
    Sent {
        method: "GET".into(),
        url: "https://a.example/".into(),
        kind: kind.into(),
        frame: frame.into(),
        headers,
    }
}

fn answered(cache_control: &str) -> RequestEvent {
    Answered { status: Some(200), cache_control: cache_control.into() }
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
                method: "GET".into(),
                url: "data:,".into(),
                kind: "image".into(),
                frame: "top".into(),
                headers: Vec::new(),
            },
        ),
        (5.0, "b", Finished),
        (6.0, "a", Finished),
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
    let events =
        [("a", sent("xhr", "top")), ("b", sent("xhr", "top")), ("a", Finished), ("b", Finished)];
    let newest = events.map(|(id, event)| {
        requests.observe(0.0, id, event);
        requests.newest()
    });
    assert_eq!(newest, [1, 2, 2, 0]);
}

/// The end and the failure of each request, in the order sent.
fn fates<const N: usize>(
    events: [(f64, &str, RequestEvent); N],
) -> Vec<(Option<f64>, Option<RequestFailure>)> {
    let mut requests = InFlight::default();
    requests.set_top_frame("top".into());
    events.into_iter().for_each(|(t, id, event)| requests.observe(t, id, event));
    let mut all = [requests.take_ended(), requests.unended()].concat();
    all.sort_by(|a, b| a.t.total_cmp(&b.t));
    all.iter().map(|request| (request.end, request.failure)).collect()
}

const ABORTED: Option<RequestFailure> = Some(RequestFailure::Aborted);

#[test]
fn an_abort_is_told_from_a_failure_in_each_browsers_words() {
    let fate = |error: &str| {
        fates([(0.0, "a", sent("xhr", "top")), (9.0, "a", Failed { error: error.into() })])[0]
    };
    for error in ["net::ERR_ABORTED", "NS_BINDING_ABORTED", "Load request cancelled"] {
        assert_eq!(fate(error), (Some(9.0), ABORTED));
    }
    for error in ["net::ERR_CONNECTION_ABORTED", "net::ERR_NAME_NOT_RESOLVED", ""] {
        assert_eq!(fate(error), (Some(9.0), Some(RequestFailure::Failed)));
    }
}

#[test]
fn an_answer_that_the_page_leaves_unread_is_no_abort() {
    let dropped = Failed { error: "net::ERR_ABORTED".into() };
    let events = [(0.0, "a", sent("fetch", "top")), (5.0, "a", answered("")), (9.0, "a", dropped)];
    assert_eq!(fates(events), [(Some(9.0), None)]);
}

#[test]
fn leaving_a_page_aborts_what_is_never_heard_of_again() {
    let events = [
        (0.0, "save", sent("xhr", "top")),
        (1.0, "kept alive", sent("fetch", "top")),
        (2.0, "beacon", sent("ping", "top")),
        (3.0, "unread", sent("fetch", "top")),
        (4.0, "unread", answered("no-store")),
        (5.0, "page", sent("document", "top")),
        (6.0, "page", answered("")),
        (3000.0, "kept alive", Finished),
    ];
    let ended = |t| (Some(t), None);
    assert_eq!(
        fates(events),
        [(Some(6.0), ABORTED), ended(3000.0), (None, None), ended(4.0), (None, None)]
    );
}

#[test]
fn a_redirect_is_a_request_of_its_own_and_leaves_no_page() {
    let events = [
        (0.0, "poll", sent("xhr", "top")),
        (1.0, "page", sent("document", "top")),
        (2.0, "page", Answered { status: Some(302), cache_control: String::new() }),
        (3.0, "page", sent("document", "top")),
    ];
    assert_eq!(counts(events.clone()), [1, 2, 2, 2]);
    assert_eq!(fates(events), [(None, None), (Some(3.0), None), (None, None)]);
}
