//! The sandbox's one page, and the browser that lives as long as it does.

use std::{env, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use stillframe_core::geometry::Size;
use stillframe_session::Secrets;
use tokio::{
    sync::{Mutex, mpsc, watch},
    time::{Instant, interval, sleep, sleep_until, timeout},
};

use super::{
    chromium::Chromium,
    devtools::{DevTools, Event},
    feed::Feed,
    input::Input,
    traffic::Counters,
};

/// Chromium drops frames while it is busy, the last of a burst included, so after this long
/// without one it is asked for the screen again.
const REFRESH_AFTER: Duration = Duration::from_millis(120);
const NAVIGATION_PATIENCE: Duration = Duration::from_secs(2);
const SCREENSHOT_LIMITS: [Duration; 3] =
    [Duration::from_secs(2), Duration::from_secs(6), Duration::from_secs(20)];
/// A page that is still loading by then is shown as it is.
const LOAD_LIMIT: Duration = Duration::from_secs(10);

/// The list of a native `<select>` is a window of its own, which the page's pointer cannot reach.
/// While one is open, this has Chromium draw it in the page.
const SELECT_IN_PAGE: &str = "{ const sheet = new CSSStyleSheet(); sheet.replaceSync(\
    'select:is(:active, :open), ::picker(select) { appearance: base-select !important }'); \
    document.adoptedStyleSheets.push(sheet); }";

pub struct Page {
    pub resolution: Size,
    pub feed: Feed,
    pub input: Mutex<Input>,
    browser: DevTools,
    devtools: DevTools,
    chromium: Mutex<Option<Chromium>>,
    loads: watch::Sender<()>,
    stopped: watch::Sender<bool>,
}

impl Page {
    pub async fn open(program: &Path, url: &str, resolution: Size) -> Result<Arc<Self>> {
        let (chromium, commands, answers) = Chromium::start(program)?;
        let (browser, events) = DevTools::connect(commands, answers);
        let devtools = new_tab(&browser, resolution).await.with_context(|| {
            format!("{} did not start. See whether it runs with --headless", program.display())
        })?;
        let page = Arc::new(Self {
            resolution,
            feed: Feed::new(),
            input: Mutex::new(Input::new(devtools.clone(), resolution)),
            browser,
            devtools,
            chromium: Mutex::new(Some(chromium)),
            loads: watch::Sender::new(()),
            stopped: watch::Sender::new(false),
        });
        tokio::spawn(Arc::clone(&page).follow(events));
        page.load(url).await?;
        Ok(page)
    }

    /// Unlike the first address, which the user gave, this one may not name a local file.
    pub async fn navigate(&self, url: &str) -> Result<()> {
        let origin = if url.starts_with('/') {
            self.evaluate("location.origin").await?
        } else {
            Value::Null
        };
        let url = format!("{}{url}", origin.as_str().unwrap_or_default());
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "only HTTP addresses can be loaded"
        );
        self.load(&url).await
    }

    async fn load(&self, url: &str) -> Result<()> {
        let mut loads = self.loads.subscribe();
        let outcome = self.devtools.call("Page.navigate", json!({ "url": url })).await?;
        if let Some(cause) = outcome["errorText"].as_str() {
            bail!("cannot load {}: {cause}", Secrets::default().scrub_address(url));
        }
        if outcome["loaderId"].is_string() {
            timeout(LOAD_LIMIT, loads.changed()).await.ok();
        }
        Ok(())
    }

    /// A PNG, in Base64.
    pub async fn screenshot(&self) -> Result<String> {
        let params = json!({ "format": "png", "optimizeForSpeed": true });
        let capture = || async {
            // Chromium never answers one that a change of site overtook.
            for limit in SCREENSHOT_LIMITS {
                let call = self.devtools.call("Page.captureScreenshot", params.clone());
                if let Ok(shot) = timeout(limit, call).await {
                    return shot;
                }
            }
            bail!("Chromium takes no screenshot. The page may be stuck")
        };
        let mut shot = capture().await;
        // Chromium refuses in the middle of a navigation.
        let began = Instant::now();
        while shot.is_err() && began.elapsed() < NAVIGATION_PATIENCE {
            sleep(REFRESH_AFTER).await;
            shot = capture().await;
        }
        Ok(serde_json::from_value(shot?["data"].take())?)
    }

    pub async fn evaluate(&self, expression: &str) -> Result<Value> {
        let params =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut outcome = self.devtools.call("Runtime.evaluate", params).await?;
        if let Some(thrown) = outcome.get("exceptionDetails") {
            let text = thrown["exception"]["description"].as_str();
            bail!("{}", text.unwrap_or("the expression threw"));
        }
        Ok(outcome["result"]["value"].take())
    }

    /// Sends the current frame to the feed, and every repaint while it has subscribers.
    pub fn restart_frames(&self) {
        self.devtools.tell("Page.stopScreencast", json!({}));
        if self.feed.has_subscribers() {
            self.devtools.tell("Page.startScreencast", json!({ "format": "png" }));
        }
    }

    /// Ends when Chromium does.
    pub async fn stopped(&self) {
        self.stopped.subscribe().wait_for(|&stopped| stopped).await.ok();
    }

    pub async fn close(&self) {
        self.browser.tell("Browser.close", json!({}));
        if let Some(chromium) = self.chromium.lock().await.take() {
            tokio::task::spawn_blocking(|| chromium.wait_for_exit()).await.ok();
        }
    }

    async fn follow(self: Arc<Self>, mut events: mpsc::UnboundedReceiver<Event>) {
        let mut refresh_at = None;
        let mut ticks = interval(Duration::from_millis(250));
        loop {
            let event = tokio::select! {
                event = events.recv() => event,
                _ = ticks.tick() => {
                    self.feed.count(Counters::count_pending);
                    continue;
                }
                () = sleep_until(refresh_at.unwrap_or_else(Instant::now)), if refresh_at.is_some() => {
                    refresh_at = None;
                    self.restart_frames();
                    continue;
                }
            };
            let Some(Event { method, params }) = event else { break };
            // Chromium refuses to start frames in the middle of a navigation.
            if matches!(&*method, "Page.frameNavigated" | "Page.frameStoppedLoading") {
                refresh_at = Some(Instant::now() + REFRESH_AFTER);
            }
            match method.as_str() {
                "Page.screencastFrame" => {
                    if self.take_frame(&params) {
                        refresh_at = Some(Instant::now() + REFRESH_AFTER);
                    }
                }
                "Page.loadEventFired" => self.loads.send_replace(()),
                // A dialog would stop the page, and no screenshot shows it.
                "Page.javascriptDialogOpening" => {
                    self.devtools.tell("Page.handleJavaScriptDialog", json!({ "accept": true }));
                }
                "Target.attachedToTarget" => watch_traffic(&self.browser.for_target(&params)),
                _ => self.feed.count(|counters, now| counters.observe(now, &method, &params)),
            }
        }
        self.stopped.send_replace(true);
    }

    fn take_frame(&self, params: &Value) -> bool {
        self.devtools.tell("Page.screencastFrameAck", json!({ "sessionId": params["sessionId"] }));
        let painted_at = params["metadata"]["timestamp"].as_f64().unwrap_or(f64::INFINITY);
        let png = BASE64_STANDARD.decode(params["data"].as_str().unwrap_or_default());
        png.is_ok_and(|png| self.feed.paint(png, painted_at))
    }
}

async fn new_tab(browser: &DevTools, Size { width, height }: Size) -> Result<DevTools> {
    let proxy = env::var("STILLFRAME_PROXY").unwrap_or_else(|_| "direct://".into());
    let context =
        browser.call("Target.createBrowserContext", json!({ "proxyServer": proxy })).await?;
    let context = &context["browserContextId"];
    browser.tell(
        "Browser.setDownloadBehavior",
        json!({ "behavior": "deny", "browserContextId": context }),
    );
    // The window has room for its toolbars; the page's own size is set below.
    let window = json!({
        "url": "about:blank", "browserContextId": context, "width": width, "height": height + 200,
    });
    let target = browser.call("Target.createTarget", window).await?;
    let attach = json!({ "targetId": target["targetId"], "flatten": true });
    let tab = browser.for_target(&browser.call("Target.attachToTarget", attach).await?);
    watch_traffic(&tab);
    tab.tell("Page.enable", json!({}));
    let script =
        json!({ "source": SELECT_IN_PAGE, "worldName": "stillframe", "runImmediately": true });
    tab.tell("Page.addScriptToEvaluateOnNewDocument", script);
    tab.tell("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    let metrics =
        json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
    tab.call("Emulation.setDeviceMetricsOverride", metrics).await?;
    Ok(tab)
}

/// Workers and frames of other sites report their traffic apart from the page's.
fn watch_traffic(target: &DevTools) {
    target.tell("Network.enable", json!({ "maxTotalBufferSize": 0 }));
    let children = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
    target.tell("Target.setAutoAttach", children);
    target.tell("Runtime.runIfWaitingForDebugger", json!({}));
}
