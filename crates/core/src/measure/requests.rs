//! Follows a page's requests, whatever reports them: which are in flight, and how each ended.

use std::{collections::HashMap, mem};

use crate::timeline::{Request, RequestFailure};

/// These stay open for good, and nobody waits for their end.
const STREAMS: [&str; 4] = ["eventsource", "media", "ping", "websocket"];
/// Chromium may never report the end of a `no-store` fetch that the page leaves unread. So one
/// ends after this long a silence, which is longer than the pauses within a streamed answer.
const UNREPORTED_END_MS: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub enum RequestEvent {
    /// A redirect may send another under the same id. Text that the source lacks is empty.
    Sent {
        method: String,
        url: String,
        /// The browser's resource type, in any case, such as `fetch` or `Document`.
        kind: String,
        /// Any name for the frame that made it.
        frame: String,
        /// The names of its headers, in any case.
        headers: Vec<String>,
    },
    /// Its headers came.
    Answered {
        status: Option<u16>,
        cache_control: String,
    },
    /// Part of its body came.
    Received,
    Finished,
    /// In the browser's words, such as `net::ERR_ABORTED`.
    Failed {
        error: String,
    },
}

#[derive(Clone, Debug)]
struct Open {
    request: Request,
    frame: String,
    /// Its number among those that the page waits for, while it does.
    number: Option<u32>,
    /// When it was last heard of, if it may end without a word.
    silent_from: Option<f64>,
    /// When its frame went on to another document.
    left_at: Option<f64>,
}

impl Open {
    fn expires_at(&self) -> Option<f64> {
        self.number.and(self.silent_from).map(|heard| heard + UNREPORTED_END_MS)
    }

    /// What is known of it, if no more is ever heard.
    fn unreported(self) -> Request {
        // A beacon is made to outlive its page.
        let aborted_at = self.left_at.filter(|_| self.request.resource != "ping");
        let (end, failure) = match self.silent_from {
            Some(heard) => (Some(heard), None),
            None => (aborted_at, aborted_at.and(Some(RequestFailure::Aborted))),
        };
        Request { end, failure, ..self.request }
    }
}

/// Is told of each request's events in time order, and counts those that the page is waiting for.
#[derive(Clone, Debug, Default)]
pub struct InFlight {
    open: HashMap<String, Open>,
    ended: Vec<Request>,
    sent: u32,
    /// The frame that the others are in, where the source says.
    top_frame: Option<String>,
}

impl InFlight {
    pub fn set_top_frame(&mut self, frame: String) {
        self.top_frame = Some(frame);
    }

    pub fn observe(&mut self, t: f64, id: &str, event: RequestEvent) {
        match (event, self.open.get_mut(id)) {
            (RequestEvent::Sent { method, url, kind, frame, headers }, _) => {
                self.end(t, id, None);
                if !url.is_empty() && !url.starts_with("http") {
                    return;
                }
                let resource = kind.to_ascii_lowercase();
                let background = !is_awaited(&resource, &headers);
                self.sent += u32::from(!background);
                let request =
                    Request { t, method, url, resource, background, ..Request::default() };
                let number = (!background).then_some(self.sent);
                let open = Open { request, frame, number, silent_from: None, left_at: None };
                self.open.insert(id.into(), open);
            }
            (RequestEvent::Answered { status, cache_control }, Some(open)) => {
                (open.request.answered_at, open.request.status) = (Some(t), status);
                let resource = &*open.request.resource;
                let may_go_silent = resource == "fetch" && cache_control.contains("no-store");
                open.silent_from = may_go_silent.then_some(t);
                let keeps_old_document = matches!(status, Some(204 | 205 | 301..=303 | 307 | 308));
                if resource == "document" && !keeps_old_document {
                    let frame = open.frame.clone();
                    self.leave(t, &frame);
                }
            }
            (RequestEvent::Received, Some(open)) => {
                open.silent_from = open.silent_from.and(Some(t))
            }
            (RequestEvent::Finished, _) => self.end(t, id, None),
            (RequestEvent::Failed { error }, _) => self.end(t, id, Some(failure_of(&error))),
            (_, None) => {}
        }
    }

    fn end(&mut self, t: f64, id: &str, failure: Option<RequestFailure>) {
        let Some(open) = self.open.remove(id) else { return };
        // Chromium also aborts an answer that the page has had and leaves unread.
        let was_answered = open.silent_from.is_some()
            || open.left_at.is_none() && open.request.answered_at.is_some();
        let (end, failure) = match failure {
            Some(RequestFailure::Aborted) if was_answered => (open.silent_from.unwrap_or(t), None),
            _ => (t, failure),
        };
        self.ended.push(Request { end: Some(end), failure, ..open.request });
    }

    /// A frame shows another document. The old one's requests may never be reported as ended, and
    /// are given up on when that happens again.
    pub fn leave(&mut self, t: f64, frame: &str) {
        let is_top = self.top_frame.as_deref() == Some(frame);
        let is_left = |open: &Open| match open.frame == frame {
            true => open.request.resource != "document",
            false => is_top,
        };
        let lost = self.open.extract_if(|_, open| is_left(open) && open.left_at.is_some());
        self.ended.extend(lost.map(|(_, open)| open.unreported()));
        for open in self.open.values_mut().filter(|open| is_left(open)) {
            (open.number, open.left_at) = (None, Some(t));
        }
    }

    pub fn count(&mut self, t: f64) -> u32 {
        for open in self.open.values_mut() {
            open.number = open.number.filter(|_| open.expires_at().is_none_or(|end| t < end));
        }
        self.open.values().filter(|open| open.number.is_some()).count() as u32
    }

    /// The number of the open request that was sent last, or 0.
    pub fn newest(&self) -> u32 {
        self.open.values().filter_map(|open| open.number).max().unwrap_or(0)
    }

    /// When the count will next fall with no event to cause it.
    pub fn next_expiry(&self) -> Option<f64> {
        self.open.values().filter_map(Open::expires_at).reduce(f64::min)
    }

    /// Those that have ended since it was last asked, with their whole addresses.
    pub fn take_ended(&mut self) -> Vec<Request> {
        in_order(mem::take(&mut self.ended))
    }

    /// The others, for a recording that stops here.
    pub fn unended(&self) -> Vec<Request> {
        in_order(self.open.values().cloned().map(Open::unreported).collect())
    }
}

fn in_order(mut requests: Vec<Request>) -> Vec<Request> {
    requests.retain(|request| !request.url.is_empty());
    requests.sort_by(|a, b| a.t.total_cmp(&b.t).then_with(|| a.url.cmp(&b.url)));
    requests
}

/// Chromium and Firefox say "aborted", and WebKit "cancelled".
fn failure_of(error: &str) -> RequestFailure {
    let error = error.to_ascii_lowercase();
    let is_given_up = ["abort", "cancel"].iter().any(|word| error.contains(word));
    match is_given_up && !error.contains("connection") {
        true => RequestFailure::Aborted,
        false => RequestFailure::Failed,
    }
}

/// Chromium reports a worker's script before it has added its own headers, and never reports the
/// end of a shared worker's.
fn is_awaited(kind: &str, headers: &[String]) -> bool {
    let has = |name: &str| headers.iter().any(|header| header.eq_ignore_ascii_case(name));
    let is_for_worker = kind == "script" && !headers.is_empty() && !has("user-agent");
    let is_prefetch = has("sec-purpose");
    !STREAMS.contains(&kind) && !is_for_worker && !is_prefetch
}
