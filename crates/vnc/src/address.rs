//! From TestDriver's link, a noVNC page or websockify itself, to the WebSocket behind it.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;

use crate::Error;

#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    /// Without the password, and the likeliest first.
    sockets: Vec<String>,
    pub token: Option<String>,
    pub password: Option<String>,
}

/// The `data` of the link that TestDriver prints as "Live test execution".
#[derive(Deserialize)]
struct LiveTest {
    url: String,
    token: Option<String>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let is_page = !text.trim().starts_with("ws");
        let Some(data) = parameter(text.trim(), "data").filter(|_| is_page) else {
            return Self::of_viewer(text);
        };
        let json = BASE64_STANDARD.decode(data).map_err(|_| Error::Link)?;
        let LiveTest { url, token } = serde_json::from_slice(&json).map_err(|_| Error::Link)?;
        let viewer = Self::of_viewer(&url).map_err(|_| Error::Link)?;
        Ok(Self { token: token.filter(|it| !it.is_empty()).or(viewer.token), ..viewer })
    }

    fn of_viewer(text: &str) -> Result<Self, Error> {
        let (scheme, rest) = text.trim().split_once("://").ok_or(Error::Address)?;
        let (place, parameters) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
        let (authority, path) = place.split_once('/').unwrap_or((place, ""));
        if authority.is_empty() {
            return Err(Error::Address);
        }
        let (token, password) = (parameter(parameters, "token"), parameter(parameters, "password"));
        let sockets = match &*scheme.to_ascii_lowercase() {
            scheme @ ("ws" | "wss") => {
                let query = rest[place.len()..].split('#').next().unwrap_or_default();
                let pairs = query
                    .split(['?', '&'])
                    .filter(|pair| !pair.is_empty() && !pair.starts_with("password="));
                vec![pairs.fold(format!("{scheme}://{place}"), |url, pair| with_pair(&url, pair))]
            }
            "http" => behind_page(false, authority, path, parameters),
            "https" => behind_page(true, authority, path, parameters),
            _ => return Err(Error::Address),
        };
        let token = parameter(&sockets[0], "token").or(token);
        Ok(Self { sockets, token, password })
    }

    /// Those to try, in order. `token` is used where the address had none.
    pub fn socket_urls(&self, token: Option<&str>) -> Vec<String> {
        let with_token = |socket: &String| match self.token.as_deref().or(token) {
            Some(token) if parameter(socket, "token").is_none() => with_pair(
                socket,
                &format!("token={}", utf8_percent_encode(token, NON_ALPHANUMERIC)),
            ),
            _ => socket.clone(),
        };
        self.sockets.iter().map(with_token).collect()
    }
}

/// As noVNC's pages read their `host`, `port`, `path` and `encrypt`. Since noVNC 1.6, `vnc.html`
/// takes a path from its own folder. Before, it took it from the root, as `vnc_lite.html` still does.
fn behind_page(secure: bool, authority: &str, page: &str, parameters: &str) -> Vec<String> {
    let get = |name| parameter(parameters, name);
    let secure = get("encrypt").map_or(secure, |flag| !matches!(&*flag, "0" | "false" | "no"));
    let port_at = authority.rfind(':').filter(|_| !authority.ends_with(']'));
    let (own_host, own_port) = authority.split_at(port_at.unwrap_or(authority.len()));
    let port = get("port").map_or(own_port.into(), |port| format!(":{port}"));
    let (host, path) = (get("host"), get("path").unwrap_or_else(|| "websockify".into()));
    let socket = |folder: &str| {
        let (scheme, host) =
            (if secure { "wss" } else { "ws" }, host.as_deref().unwrap_or(own_host));
        format!("{scheme}://{host}{port}/{folder}{}", path.trim_start_matches('/'))
    };
    let (folder, file) = page.split_at(page.rfind('/').map_or(0, |slash| slash + 1));
    let is_relative = file != "vnc_lite.html" && host.is_none() && !path.starts_with('/');
    let in_folder = (is_relative && !folder.is_empty()).then(|| socket(folder));
    in_folder.into_iter().chain([socket("")]).collect()
}

fn parameter(parameters: &str, name: &str) -> Option<String> {
    let mut pairs = parameters.split(['?', '&', '#']).filter_map(|pair| pair.split_once('='));
    let (_, value) = pairs.rfind(|&(key, value)| key == name && !value.is_empty())?;
    Some(percent_decode_str(value).decode_utf8_lossy().into())
}

fn with_pair(url: &str, pair: &str) -> String {
    format!("{url}{}{pair}", if url.contains('?') { '&' } else { '?' })
}
