//! Opening and closing, and doing it all again for a new worker.

use js_sys::Date;
use stillframe_messages::{ConnectionState, InputFile, Key, Place as FilePlace, Request, Severity};
use wasm_bindgen_futures::spawn_local;

use crate::{
    browser::{
        launch::{
            Program, ask_program, fetch_file, page_address, replace_address, sandbox_recording,
        },
        tabs::{self, Message},
        worker::Worker,
    },
    model::{Dialog, Model, Panel, place::Place},
    store::update,
};

const SAMPLE: [&str; 2] = ["sample/yesterday.zip", "sample/today.zip"];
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
        self.resume_awaited();
        let linked = page_address().search_params().get("open");
        let mut has_something = linked.is_some() || self.recording.is_some();
        match program {
            Some(Ok(program)) => {
                has_something |= !program.files.is_empty() || program.sandbox.is_some();
                self.sources.send_and_remember(Request::FollowTests(program.tests));
                if let Some(Place { run, .. }) = self.awaited.as_mut().map(|it| &mut it.place) {
                    // A recording of the sandbox in which nothing happened is not kept.
                    *run = run
                        .take()
                        .filter(|run| Some(run) != sandbox_recording().as_ref())
                        .or(program.chosen);
                }
                self.open(program.files);
                self.sources.own_sandbox = program.sandbox;
                // Only the sandbox's own recording goes on. Any other stays as it is.
                self.join_own_sandbox(sandbox_recording());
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
        let awaited = self.awaited.as_ref().and_then(|awaited| awaited.place.run.as_deref());
        match (linked, awaited) {
            (Some(address), _) => self.open_addresses(vec![address]),
            (None, Some(run)) if is_sample(run) => self.open_sample(),
            (None, None) if !has_something => self.open_sample(),
            (None, _) => self.look_for_awaited(),
        }
    }

    /// A file that was dropped has no address, so a tab that has it hands it over.
    pub fn hear_tab(&mut self, message: Message) {
        let paths = |files: &[InputFile]| Vec::from_iter(files.iter().map(|it| it.path.clone()));
        let awaited = self.awaited.as_ref().and_then(|awaited| awaited.place.run.as_ref());
        match message {
            Message::Wanted(key) if self.listing_of(&key).is_some() => {
                let is_dropped =
                    |files: &&Vec<InputFile>| matches!(files[0].place, FilePlace::Blob(_));
                tabs::hand_over(key, self.sources.opened().filter(is_dropped).cloned().collect());
            }
            Message::Files(key, batches) if awaited == Some(&key) => {
                for files in batches {
                    if self.sources.opened().all(|own| paths(own) != paths(&files)) {
                        self.open(files);
                    }
                }
            }
            _ => {}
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
        self.dialog = None;
        self.notices.clear();
        if files.is_empty() {
            let advice = "Drop a recording, or a folder that has some.";
            return self.notify(Severity::Error, format!("There is no file in that. {advice}"));
        }
        if files.len() == 1 && all_end_in(&["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"]) {
            self.place.panel = Panel::Cache;
            return self.sources.send(Request::HashTestFile(files.remove(0)));
        }
        let is_pair = files.len() == 2 && all_end_in(&["png", "jpg", "jpeg", "webp"]);
        self.cache.awaits_screenshots = is_pair && self.place.panel == Panel::Cache;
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
                model.look_for_awaited();
            });
        });
    }

    /// The first of `opened` is the most worth showing.
    pub(super) fn finish_opening(&mut self, opened: Vec<Key>) {
        if self.sources.replays > 0 {
            self.sources.replays -= 1;
            return;
        }
        self.sources.opening = self.sources.opening.saturating_sub(1);
        self.cache.awaits_screenshots &= !opened.is_empty();
        // More files may bring a run that the awaited place compares with.
        let is_early = self.awaited.as_ref().is_some_and(|it| it.place.run.is_some())
            && self.sources.opening > 0;
        if !is_early && self.resume_awaited() {
            return;
        }
        if let Some(best) = opened.first() {
            let runs = self.suite.tests.iter().flat_map(|test| &test.runs);
            let runs = runs.filter(|run| opened.contains(&run[0].key)).count();
            let names_a_moment = self.awaited.as_ref().is_some_and(|it| it.place.names_a_moment());
            // The sample is there to show one cause.
            let as_suite = runs > 1 && !is_sample(best) && !names_a_moment;
            let leading = self.suite.leading_failure(&opened).filter(|_| as_suite);
            self.offer(leading.unwrap_or(best).clone(), as_suite);
        }
        self.look_for_awaited();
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
        self.suite.list(&self.library);
        // There is no way back to it.
        self.last_place = Place::default();
        let other = self.library.last().map(|other| self.place.in_run(other.key.clone()));
        self.enter(other.unwrap_or_default());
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
        sources.replays = sources.opened().count();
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
