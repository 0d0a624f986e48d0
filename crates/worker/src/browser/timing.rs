//! Giving up on work that takes too long.

use std::pin::pin;

use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;

/// Whichever finishes first; the other is dropped.
pub async fn race<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> T {
    let (Either::Left((result, _)) | Either::Right((result, _))) =
        select(pin!(first), pin!(second)).await;
    result
}

pub async fn within<T>(ms: u32, work: impl Future<Output = T>) -> Option<T> {
    race(async { Some(work.await) }, async {
        TimeoutFuture::new(ms).await;
        None
    })
    .await
}
