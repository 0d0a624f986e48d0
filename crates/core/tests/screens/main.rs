//! Images, their comparison and the cache model, against the answers of reference tools.

mod cache_cases;
mod cache_sessions;
mod codec;
mod comparing;
mod smoothing;
mod support;
