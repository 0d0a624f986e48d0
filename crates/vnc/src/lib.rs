//! Watches a VNC server's screen from a browser: shared, view-only and lossless.
//!
//! This speaks just that much of RFB (RFC 6143). The `vnc-rs` crate does not report where an
//! update ends, and a half-painted frame would read as motion.

mod address;
mod browser;
mod canvas;
mod handshake;
mod viewer;
mod wire;
mod zrle;

pub use address::Address;
pub use browser::BrowserSocket;
pub use viewer::Viewer;
pub use wire::Socket;

/// No message holds the address, which may hold a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("this is not a VNC address. Paste a noVNC page's address, or a websockify ws:// one")]
    Address,
    #[error("this link's `data` names no screen. Copy all of the link that TestDriver printed")]
    Link,
    #[error(
        "cannot reach the VNC server. Check the address and its token; from an https:// page, \
         only wss:// addresses can be reached"
    )]
    Unreachable,
    #[error("what answers at this address is not a VNC server")]
    NotVnc,
    #[error("the VNC server needs a password")]
    PasswordNeeded,
    #[error("the VNC server says that the password is wrong")]
    WrongPassword,
    #[error("the VNC server refused the connection: {0}")]
    Refused(String),
    #[error("the VNC server wants a kind of login other than a VNC password. Allow VncAuth on it")]
    UnknownLogin,
    #[error("the VNC server's screen cannot be shown: {0}")]
    Screen(String),
    #[error("the VNC server sent {0}")]
    Malformed(&'static str),
    #[error("the VNC server closed the connection")]
    Closed,
}

/// `secret` is a password or a token that is not in the address.
pub async fn connect(address: &str, secret: Option<&str>) -> Result<Viewer<BrowserSocket>, Error> {
    let address = Address::parse(address)?;
    let secret = secret.filter(|secret| !secret.is_empty());
    let password = secret.or(address.password.as_deref());
    // Some sandboxes' viewers use their token as the password.
    let password = password.or(address.token.as_deref());
    let joined = join_first(address.socket_urls(None), password).await;
    match (joined, secret) {
        // It is never put in an address, which servers log, until the server has refused without.
        (Err(Error::Unreachable), Some(token)) if address.token.is_none() => {
            let password = address.password.as_deref().or(secret);
            join_first(address.socket_urls(Some(token)), password).await
        }
        (Err(Error::WrongPassword), None) if address.password.is_none() => {
            Err(Error::PasswordNeeded)
        }
        (joined, _) => joined,
    }
}

async fn join_first(
    sockets: Vec<String>,
    password: Option<&str>,
) -> Result<Viewer<BrowserSocket>, Error> {
    for socket in sockets {
        match Viewer::join(BrowserSocket::open(&socket)?, password).await {
            Err(Error::Unreachable) => {}
            joined => return joined,
        }
    }
    Err(Error::Unreachable)
}
