//! From the address of a noVNC page, or of websockify itself, to the WebSocket behind it.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::Error;

#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    /// Without the password.
    socket: String,
    pub token: Option<String>,
    pub password: Option<String>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (scheme, rest) = text.trim().split_once("://").ok_or(Error::Address)?;
        let (place, parameters) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
        let (authority, path) = place.split_once('/').unwrap_or((place, ""));
        if authority.is_empty() {
            return Err(Error::Address);
        }
        let (token, password) = (parameter(parameters, "token"), parameter(parameters, "password"));
        let socket = match &*scheme.to_ascii_lowercase() {
            scheme @ ("ws" | "wss") => {
                let query = rest[place.len()..].split('#').next().unwrap_or_default();
                let pairs = query
                    .split(['?', '&'])
                    .filter(|pair| !pair.is_empty() && !pair.starts_with("password="));
                pairs.fold(format!("{scheme}://{place}"), |url, pair| with_pair(&url, pair))
            }
            "http" => behind_page(false, authority, path, parameters),
            "https" => behind_page(true, authority, path, parameters),
            _ => return Err(Error::Address),
        };
        let token = parameter(&socket, "token").or(token);
        Ok(Self { socket, token, password })
    }

    /// `token` is used where the address had none.
    pub fn socket_url(&self, token: Option<&str>) -> String {
        match self.token.as_deref().or(token) {
            Some(token) if parameter(&self.socket, "token").is_none() => with_pair(
                &self.socket,
                &format!("token={}", utf8_percent_encode(token, NON_ALPHANUMERIC)),
            ),
            _ => self.socket.clone(),
        }
    }
}

/// As noVNC's pages read their `host`, `port`, `path` and `encrypt`.
fn behind_page(secure: bool, authority: &str, page: &str, parameters: &str) -> String {
    let get = |name| parameter(parameters, name);
    let secure = get("encrypt").map_or(secure, |flag| !matches!(&*flag, "0" | "false" | "no"));
    let port_at = authority.rfind(':').filter(|_| !authority.ends_with(']'));
    let (own_host, own_port) = authority.split_at(port_at.unwrap_or(authority.len()));
    let port = get("port").map_or(own_port.into(), |port| format!(":{port}"));
    let folder = match page.rfind('/') {
        Some(end) if get("host").is_none() && get("path").is_none() => &page[..=end],
        _ => "",
    };
    format!(
        "{}://{}{port}/{folder}{}",
        if secure { "wss" } else { "ws" },
        get("host").as_deref().unwrap_or(own_host),
        get("path").as_deref().unwrap_or("websockify").trim_start_matches('/'),
    )
}

fn parameter(parameters: &str, name: &str) -> Option<String> {
    let mut pairs = parameters.split(['?', '&', '#']).filter_map(|pair| pair.split_once('='));
    let (_, value) = pairs.rfind(|&(key, value)| key == name && !value.is_empty())?;
    Some(percent_decode_str(value).decode_utf8_lossy().into())
}

fn with_pair(url: &str, pair: &str) -> String {
    format!("{url}{}{pair}", if url.contains('?') { '&' } else { '?' })
}
