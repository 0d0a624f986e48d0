//! Serves the inspector on the loopback address, with the recordings or the sandbox that it shows.

mod access;
mod api;
mod beacon;
mod files;
mod relay;
mod site;

use std::{io, net::Ipv4Addr, path::PathBuf, sync::Arc};

pub use access::Access;
use anyhow::{Context, Result, anyhow};
use api::Api;
use axum::{middleware::from_fn_with_state, serve::ListenerExt};
pub use files::Source;
use stillframe_core::geometry::Size;
use tokio::net::TcpListener;

use crate::{
    output::{log, print},
    sandbox::Page,
};

/// A browser keeps live recordings by origin, so the same port finds them again after a restart.
const USUAL_PORT: u16 = 7845;

#[derive(clap::Args)]
pub struct Options {
    /// The port to listen on, or 0 for any [default: 7845, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the inspector's address without opening a browser
    #[arg(long)]
    no_open: bool,
    /// Also let pages of this origin connect, such as http://127.0.0.1:8080 for `trunk serve`
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
}

pub struct Sandbox {
    pub chromium: PathBuf,
    /// Without one, the demo app.
    pub url: Option<String>,
    pub resolution: Size,
}

/// What the inspector opens on.
#[derive(Default)]
pub struct Content {
    pub sources: Vec<Source>,
    /// The pairs of the address's fragment, such as `step=3`.
    pub view: Vec<String>,
    pub sandbox: Option<Sandbox>,
}

/// Runs until the user stops it.
#[tokio::main]
pub async fn run(options: Options, content: Content) -> Result<()> {
    let stop_requested = stop_signal()?;
    let listener = listen(options.port).await?;
    let access = Arc::new(Access::new(listener.local_addr()?.port(), options.allow_origin)?);
    let api = Arc::new(Api {
        access: Arc::clone(&access),
        sources: content.sources,
        sandbox: Default::default(),
        relay: Default::default(),
    });
    let app = site::routes()
        .nest("/api", api::routes(Arc::clone(&api)))
        .layer(from_fn_with_state(Arc::clone(&access), access::refuse_foreigners));
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, app).into_future());

    let _beacon = beacon::light(&access.address("ws", "api/recorder/publish"))
        .inspect_err(|error| log(&format!("Running tests will not show up live: {error:#}")));
    let serving = async {
        let mark = if content.view.is_empty() { "" } else { "#" };
        let inspector = access.address("http", "") + mark + &content.view.join("&");
        let mut addresses = format!("Inspector: {inspector}\n");
        if let Some(Sandbox { chromium, url, resolution }) = content.sandbox {
            let url = url.unwrap_or_else(|| access.origin() + "/demo/");
            api.sandbox.set(Page::open(&chromium, &url, resolution).await?).ok();
            addresses += &format!("Sandbox:   {}\n", access.address("ws", "api/sandbox"));
        }
        print(|out| Ok(out.write_all(addresses.as_bytes())?))?;
        log("Press Ctrl+C to stop.");
        if !options.no_open && open::that_detached(&inspector).is_err() {
            log("No browser could be opened. Paste the address into one.");
        }
        match api.sandbox.get() {
            Some(page) => page.stopped().await,
            None => std::future::pending().await,
        }
        Err(anyhow!("Chromium stopped unexpectedly"))
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = stop_requested => Ok(()),
    };
    if let Some(page) = api.sandbox.get() {
        page.close().await;
    }
    outcome
}

async fn listen(chosen: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let port = chosen.unwrap_or(USUAL_PORT);
    match bind(port).await {
        Err(_) if chosen.is_none() => bind(0).await,
        bound => bound,
    }
    .with_context(|| format!("cannot listen on port {port}. Choose another with --port"))
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
