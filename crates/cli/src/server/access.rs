//! Who may use the server.
//!
//! The token keeps out other users of this machine. The `Host` and `Origin` checks keep out web
//! pages, including those that point a name of their own at the loopback address.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    extract::{Query, Request, State},
    http::{HeaderValue, StatusCode, Uri, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::Deserialize;
use subtle::ConstantTimeEq;

pub struct Access {
    port: u16,
    token: String,
    other_origins: Vec<String>,
}

impl Access {
    pub fn new(port: u16, other_origins: Vec<String>) -> Result<Self> {
        let mut secret = [0; 24];
        getrandom::fill(&mut secret).map_err(anyhow::Error::msg)?;
        Ok(Self { port, token: BASE64_URL_SAFE_NO_PAD.encode(secret), other_origins })
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// An address with the token in it.
    pub fn address(&self, scheme: &str, path: &str) -> String {
        format!("{scheme}://127.0.0.1:{}/{path}?token={}", self.port, self.token)
    }

    pub fn is_token(&self, offered: &str) -> bool {
        offered.as_bytes().ct_eq(self.token.as_bytes()).into()
    }

    /// Whether the address has the right token, if it has one at all.
    pub fn token_in(&self, uri: &Uri) -> Option<bool> {
        #[derive(Deserialize)]
        struct Offer {
            token: String,
        }
        Query::<Offer>::try_from_uri(uri).ok().map(|offer| self.is_token(&offer.token))
    }

    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.port)
    }

    fn is_allowed_origin(&self, origin: &str) -> bool {
        origin.strip_prefix("http://").is_some_and(|host| self.is_own_host(host))
            || self.other_origins.iter().any(|other| other.trim_end_matches('/') == origin)
    }
}

pub async fn refuse_foreigners(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if !text(header::HOST).is_some_and(|host| access.is_own_host(host)) {
        let advice = "Stillframe answers only as 127.0.0.1 or localhost, on its own port.";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    if text(header::ORIGIN).is_some_and(|origin| !access.is_allowed_origin(origin)) {
        let advice = "Pages of other origins are refused. To allow one, pass --allow-origin.";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let caching = if request.uri().path().starts_with("/api/") { "no-store" } else { "no-cache" };
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CACHE_CONTROL, caching),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub async fn require_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    if access.token_in(request.uri()) == Some(true) {
        next.run(request).await
    } else {
        unauthorized()
    }
}

pub fn unauthorized() -> Response {
    let advice = "The token is wrong or missing. Use the address that stillframe printed.";
    (StatusCode::UNAUTHORIZED, advice).into_response()
}
