//! Which of a page's requests are in flight, whatever reports them.

use std::collections::HashMap;

/// These stay open for good, and nobody waits for their end.
const STREAMS: [&str; 4] = ["eventsource", "media", "ping", "websocket"];
/// Chromium may never report the end of a `no-store` fetch that the page leaves unread. So one
/// ends after this long a silence, which is longer than the pauses within a streamed answer.
const UNREPORTED_END_MS: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub enum RequestEvent {
    /// A redirect sends the same request again. Text that the source lacks is empty.
    Sent {
        url: String,
        /// The browser's resource type, in any case, such as `fetch` or `Document`.
        kind: String,
        /// Any name for the frame that made it.
        frame: String,
        /// The names of its headers, in any case.
        headers: Vec<String>,
    },
    /// Its headers came.
    Answered { cache_control: String },
    /// Part of its body came.
    Received,
    /// It finished, failed or was aborted.
    Ended,
}

#[derive(Clone, Debug)]
struct Open {
    number: u32,
    kind: String,
    frame: String,
    /// When it is taken to have ended, unless more is heard of it.
    expires_at: Option<f64>,
}

/// Is told of each request's events in time order, and counts those that the page is waiting for.
#[derive(Clone, Debug, Default)]
pub struct InFlight {
    open: HashMap<String, Open>,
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
            (RequestEvent::Sent { url, kind, frame, headers }, _) => {
                let kind = kind.to_ascii_lowercase();
                if is_awaited(&url, &kind, &headers) {
                    self.sent += 1;
                    let open = Open { number: self.sent, kind, frame, expires_at: None };
                    self.open.insert(id.into(), open);
                }
            }
            (RequestEvent::Answered { .. }, Some(open)) if open.kind == "document" => {
                let frame = open.frame.clone();
                self.leave(&frame);
            }
            (RequestEvent::Answered { cache_control }, Some(open)) => {
                let may_go_silent = open.kind == "fetch" && cache_control.contains("no-store");
                open.expires_at = may_go_silent.then_some(t + UNREPORTED_END_MS);
            }
            (RequestEvent::Received, Some(open)) => {
                open.expires_at = open.expires_at.and(Some(t + UNREPORTED_END_MS));
            }
            (RequestEvent::Ended, _) => _ = self.open.remove(id),
            (_, None) => {}
        }
    }

    /// A frame shows another document. The old one's requests may never be reported as ended.
    pub fn leave(&mut self, frame: &str) {
        let is_top = self.top_frame.as_deref() == Some(frame);
        self.open.retain(|_, open| match open.frame == frame {
            true => open.kind == "document",
            false => !is_top,
        });
    }

    pub fn count(&mut self, t: f64) -> u32 {
        self.open.retain(|_, open| open.expires_at.is_none_or(|end| t < end));
        self.open.len() as u32
    }

    /// The number of the open request that was sent last, or 0.
    pub fn newest(&self) -> u32 {
        self.open.values().map(|open| open.number).max().unwrap_or(0)
    }

    /// When the count will next fall with no event to cause it.
    pub fn next_expiry(&self) -> Option<f64> {
        self.open.values().filter_map(|open| open.expires_at).reduce(f64::min)
    }
}

/// Chromium reports a worker's script before it has added its own headers, and never reports the
/// end of a shared worker's.
fn is_awaited(url: &str, kind: &str, headers: &[String]) -> bool {
    let has = |name: &str| headers.iter().any(|header| header.eq_ignore_ascii_case(name));
    let is_for_worker = kind == "script" && !headers.is_empty() && !has("user-agent");
    let is_prefetch = has("sec-purpose");
    (url.is_empty() || url.starts_with("http"))
        && !STREAMS.contains(&kind)
        && !is_for_worker
        && !is_prefetch
}
