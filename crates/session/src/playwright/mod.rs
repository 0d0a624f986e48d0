//! Playwright's calls as a session's records, alike for a trace and for the recorder.
//!
//! A call has up to two parts: a step of the test runner, and a message to the browser. Both come
//! as the `before` and `after` events of a trace, which the recorder writes too.

mod call;
mod live;
mod part;
mod vocabulary;

pub use self::live::LiveCalls;
pub(crate) use self::{call::Call, part::Part};
