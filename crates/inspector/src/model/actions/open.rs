//! Opening, connecting and closing, and doing it all again for a new worker.

use js_sys::Date;
use stillframe_messages::{ConnectionState, Edit, InputFile, Key, Request, Severity, Target};
use wasm_bindgen_futures::spawn_local;

use crate::{
    browser::{
        launch::{
            Program, ask_program, fetch_file, page_address, replace_address, sandbox_recording,
        },
        worker::Worker,
    },
    model::{Dialog, Model, Motion, Panel, Selection},
    store::update,
};

const SAMPLE: [&str; 2] = ["sample/yesterday.zip", "sample/today.zip"];
/// This many sessions at once open on their ranking.
const SUITE: usize = 3;
/// A worker that dies this often within a minute is not started again.
const MOST_CRASHES: usize = 4;

impl Model {
    /// Only the program that serves this page can make it connect; an address never can.
    pub(super) fn launch(&mut self) {
        if self.sources.is_launched {
            return;
        }
        let token = self.sources.token.take();
        spawn_local(async move {
            let program = match token {
                Some(token) => Some(ask_program(&token).await),
                None => None,
            };
            update(|model| model.start_with(program));
        });
    }

    fn start_with(&mut self, program: Option<Result<Program, String>>) {
        self.sources.is_launched = true;
        self.listed_awaited().into_iter().for_each(|key| self.show_session(key));
        let linked = page_address().search_params().get("open");
        let mut has_something = linked.is_some() || self.recording.is_some();
        match program {
            Some(Ok(program)) => {
                has_something |= !program.files.is_empty() || program.sandbox.is_some();
                self.sources.send_and_remember(Request::FollowTests(program.tests));
                self.awaited = self.awaited.take().or(program.chosen);
                self.open(program.files);
                if let Some(address) = program.sandbox {
                    self.sources.target = Target { address, ..Target::default() };
                    self.sources.is_own_sandbox = true;
                    // Only the sandbox's own recording goes on. Any other stays as it is.
                    let resume = sandbox_recording();
                    self.sources.send(Request::Connect(self.sources.target.clone(), resume));
                }
            }
            Some(Err(why)) => {
                let advice = "Use the address that it printed when it last started.";
                self.notify(
                    Severity::Error,
                    format!("The stillframe program did not let this page in: {why}. {advice}"),
                );
            }
            None => {}
        }
        match linked {
            Some(address) => self.open_addresses(vec![address]),
            None if !has_something || self.awaited.as_deref().is_some_and(is_sample) => {
                self.open_sample()
            }
            None => {}
        }
    }

    pub fn open(&mut self, files: Vec<InputFile>) {
        if !files.is_empty() {
            self.sources.opening += 1;
            self.sources.send_and_remember(Request::Open(files));
        }
    }

    /// In the Cache panel, a test file gives its key and two screenshots make a trial.
    pub fn open_chosen(&mut self, mut files: Vec<InputFile>) {
        let all_end_in = |extensions: &[&str]| {
            files.iter().all(|file| {
                extensions
                    .contains(&&*file.path.rsplit('.').next().unwrap_or_default().to_lowercase())
            })
        };
        (self.dialog, self.awaited) = (None, None);
        self.notices.clear();
        if files.len() == 1 && all_end_in(&["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"]) {
            self.panel = Panel::Cache;
            return self.sources.send(Request::HashTestFile(files.remove(0)));
        }
        let is_pair = files.len() == 2 && all_end_in(&["png", "jpg", "jpeg", "webp"]);
        self.cache.awaits_screenshots = is_pair && self.panel == Panel::Cache;
        self.open(files);
    }

    pub fn open_sample(&mut self) {
        self.dialog = None;
        match self.library.iter().rev().find(|listing| is_sample(&listing.key)) {
            Some(listing) => self.show_session(listing.key.clone()),
            None => self.open_addresses(SAMPLE.map(String::from).into()),
        }
    }

    /// The page's address keeps it, unless it might hold a credential.
    pub fn open_link(&mut self, address: String) {
        self.dialog = None;
        if !address.contains(['?', '@', '#']) {
            let page = page_address();
            page.search_params().set("open", &address);
            replace_address(&page);
        }
        self.open_addresses(vec![address]);
    }

    fn open_addresses(&mut self, addresses: Vec<String>) {
        self.sources.opening += 1;
        spawn_local(async move {
            let mut files = Vec::new();
            for address in &addresses {
                files.extend(
                    fetch_file(address)
                        .await
                        .map_err(|why| update(|model| model.notify(Severity::Error, why))),
                );
            }
            update(|model| {
                model.sources.opening -= 1;
                model.open(files);
            });
        });
    }

    pub(super) fn finish_opening(&mut self, key: Option<Key>, count: usize) {
        if self.sources.replays > 0 {
            self.sources.replays -= 1;
            return;
        }
        self.sources.opening = self.sources.opening.saturating_sub(1);
        self.cache.awaits_screenshots &= key.is_some();
        let Some(key) = self.listed_awaited().or(key) else { return };
        if let Some(page) = self.awaited_page.take() {
            self.sources.send_and_remember(Request::ChoosePage(key.clone(), page));
        }
        self.show_session(key);
        if count >= SUITE && !self.has_chosen {
            self.panel = Panel::Runs;
        }
    }

    pub(super) fn listed_awaited(&self) -> Option<Key> {
        self.awaited.clone().filter(|key| self.library.iter().any(|listing| listing.key == *key))
    }

    pub fn connect(&mut self, target: Target) {
        self.notices.clear();
        (self.sources.target, self.has_chosen) = (target.clone(), false);
        self.sources.is_own_sandbox = false;
        self.sources.send(Request::Connect(target, None));
    }

    pub fn edit(&mut self, edit: Edit) {
        let Some(listing) = self.listing() else { return };
        let (is_stored, request) =
            (listing.stored, Request::Edit(listing.key.clone(), edit.clone()));
        if is_stored {
            self.sources.send(request)
        } else {
            self.sources.send_and_remember(request)
        }
        let Some(recording) = &mut self.recording else { return };
        let earlier = |t: f64| {
            recording.outline.steps.iter().enumerate().filter(move |(_, step)| step.t <= t)
        };
        let place = match edit {
            Edit::AddSteps(times) => times.first().map(|&t| earlier(t).count()),
            Edit::MoveStep(moved, t) => Some(earlier(t).filter(|(step, _)| *step != moved).count()),
            Edit::RemoveStep(_) => None,
        };
        (self.selection, self.poll, recording.report) = (place.map(Selection::Step), None, None);
        self.has_chosen |= self.motion != Motion::Following;
    }

    pub fn choose_page(&mut self, page: usize) {
        let question = Some(Dialog::ConfirmPage(page));
        if self.listing().is_some_and(|listing| listing.unsaved) && self.dialog != question {
            self.dialog = question;
            return;
        }
        self.dialog = None;
        if let Some(key) = self.recording.take().map(|recording| recording.key) {
            self.sources.send_and_remember(Request::ChoosePage(key.clone(), page));
            (self.selection, self.playhead, self.zoom, self.has_chosen) = (None, 0.0, None, false);
            self.show_session(key);
        }
    }

    pub fn save(&mut self) {
        self.key().cloned().into_iter().for_each(|key| self.sources.send(Request::Save(key)));
    }

    pub fn close(&mut self) {
        let Some(listing) = self.listing().cloned() else { return };
        if listing.unsaved && self.dialog != Some(Dialog::ConfirmClose) {
            self.dialog = Some(Dialog::ConfirmClose);
            return;
        }
        self.dialog = None;
        self.sources.send_and_remember(Request::Close(listing.key.clone()));
        self.library.retain(|other| other.key != listing.key);
        match self.library.last() {
            Some(other) => self.show_session(other.key.clone()),
            None => {
                (self.recording, self.selection, self.playhead, self.has_chosen) =
                    (None, None, 0.0, false)
            }
        }
    }

    pub(super) fn recover(&mut self, why: &str) {
        let sources = &mut self.sources;
        sources.worker.stop();
        sources.crashes.retain(|then| Date::now() - then < 60_000.0);
        sources.crashes.push(Date::now());
        if sources.crashes.len() >= MOST_CRASHES {
            let advice = "Reload the page; live recordings are kept.";
            return self
                .notify(Severity::Error, format!("The analysis keeps failing ({why}). {advice}"));
        }
        // Files that were still being opened are the likely cause.
        for _ in 0..std::mem::take(&mut sources.opening) {
            let unfinished =
                sources.history.iter().rposition(|request| matches!(request, Request::Open(_)));
            unfinished.map(|place| sources.history.remove(place));
        }
        sources.worker = Worker::start(sources.receive);
        sources.send(Request::Restore);
        sources.replays =
            sources.history.iter().filter(|request| matches!(request, Request::Open(_))).count();
        sources.history.clone().into_iter().for_each(|request| sources.send(request));
        let interrupted = std::mem::take(&mut self.connection);
        if interrupted.state != ConnectionState::Off {
            sources.send(Request::Connect(sources.target.clone(), interrupted.session));
        }
        // A second death in a row is likely to come from the analysis itself.
        self.is_analysis_stopped = sources.crashes.len() > 1;
        (self.sent_focus, self.progress) = Default::default();
        self.notify(
            Severity::Warning,
            format!("The analysis stopped ({why}) and was restarted. The recording is intact."),
        );
    }
}

fn is_sample(key: &str) -> bool {
    SAMPLE.iter().any(|address| address.strip_prefix("sample/") == Some(key))
}
