//! Going to a place, and keeping the address bar at it.

use gloo_timers::callback::Timeout;
use stillframe_core::text::count;
use stillframe_messages::{Key, Request, Severity};
use web_sys::{Url, UrlSearchParams};

use crate::{
    browser::{
        launch::{page_address, push_address, replace_address},
        tabs,
    },
    model::{Model, Motion, Panel, Selection, place::Place, session::ShownSession, state::Awaited},
    store::update,
};

/// How long another tab, or the list of running tests, has to bring the run that an address names.
const PATIENCE_MS: u32 = 1500;

fn address_of(place: &Place) -> Url {
    let address = page_address();
    if let Ok(fields) = UrlSearchParams::new() {
        place.to_fields().iter().for_each(|(name, value)| fields.set(name, value));
        address.set_hash(&String::from(fields.to_string()));
    }
    address
}

impl Model {
    pub fn read_address(&mut self, address: &Url) {
        let fields = UrlSearchParams::new_with_str(address.hash().trim_start_matches('#'));
        let (mut place, faults) = Place::from_fields(&|name| fields.as_ref().ok()?.get(name));
        faults.into_iter().for_each(|fault| self.notify(Severity::Error, fault));
        place.run = place.run.or(self.place.run.clone());
        self.awaited = Some(Awaited { place, ..Awaited::default() });
        if !self.resume_awaited() {
            self.look_for_awaited();
        }
    }

    pub fn write_address(&self) {
        let address = address_of(&self.place);
        // An address that could not be followed is still good for a reload.
        let is_wanted = self.place.run.is_some() || self.awaited.is_none();
        if is_wanted && address.hash() != page_address().hash() {
            replace_address(&address);
        }
    }

    /// For after every change. One that leads away gets an entry in the browser's history.
    pub fn note_place(&mut self) {
        if self.place.is_away_from(&self.last_place) {
            replace_address(&address_of(&self.last_place));
            push_address(&address_of(&self.place));
            self.stage.tool = None;
        }
        self.last_place.clone_from(&self.place);
    }

    /// Its run must be open.
    pub(super) fn enter(&mut self, place: Place) {
        if place.run != self.place.run {
            self.start_visit(place.run.clone());
        }
        self.set_trial(place.trial.clone());
        self.has_chosen = place.names_a_moment();
        (self.place, self.is_place_unchecked, self.hover) = (place, true, None);
        self.commit();
        if self.is_growing() && !self.has_chosen {
            self.go_live();
        }
        self.arrive();
    }

    /// With nothing known of the session.
    pub(super) fn start_visit(&mut self, key: Option<Key>) {
        (self.recording, self.job) = (key.map(ShownSession::new), None);
        (self.visits, self.is_analysis_stopped) = (self.visits + 1, false);
    }

    pub fn show_session(&mut self, key: Key) {
        match self.key() == Some(&key) {
            true => self.place.is_on_suite = false,
            false => self.enter(self.place.in_run(key)),
        }
    }

    /// On the suite's page, with this run's test picked.
    pub fn show_suite(&mut self, key: Key) {
        self.show_session(key);
        self.place.is_on_suite = true;
    }

    pub fn show_moment(&mut self, key: Key, selection: Option<Selection>, t: Option<f64>) {
        let is_here = self.key() == Some(&key);
        let from = if is_here { self.place.clone() } else { self.place.in_run(key) };
        self.enter(Place {
            is_on_suite: false,
            selection,
            poll: None,
            range: None,
            trial: None,
            playhead: t.unwrap_or(0.0),
            motion: if t.is_some() { Motion::Still } else { Motion::AtSelection },
            panel: Panel::of(selection),
            zoom: None,
            ..from
        });
    }

    /// Shows a session of the inspector's own choice, unless the address has another.
    pub(super) fn offer(&mut self, key: Key, as_suite: bool) {
        let offered = Place { is_on_suite: as_suite, ..self.place.in_run(key.clone()) };
        match &mut self.awaited {
            Some(Awaited { place, .. }) if place.run.is_none() => {
                place.is_on_suite |= as_suite && place.panel == Panel::Why;
                place.run = Some(key);
                self.resume_awaited();
            }
            Some(awaited) if !awaited.is_overdue => awaited.instead = Some(offered),
            _ => self.enter(offered),
        }
    }

    /// Says whether the awaited place's run is open now.
    pub(super) fn resume_awaited(&mut self) -> bool {
        let run = self.awaited.as_ref().and_then(|awaited| awaited.place.run.as_ref());
        let is_open = run.is_some_and(|run| self.listing_of(run).is_some());
        if let Some(Awaited { place, is_overdue, .. }) = self.awaited.take_if(|_| is_open) {
            self.notices.retain(|it| !is_overdue || it.message != missing(place.run.as_ref()));
            // The browser's history has this entry already.
            (self.last_place, self.stage.tool) = (Place::default(), None);
            self.enter(place);
        }
        is_open
    }

    /// Once all that this tab was given has opened.
    pub(super) fn look_for_awaited(&mut self) {
        let is_due = self.sources.is_launched && self.sources.opening == 0;
        let awaited = self.awaited.as_mut().filter(|it| is_due && !it.is_overdue);
        let Some(Awaited { place: Place { run: Some(run), .. }, patience, .. }) = awaited else {
            return;
        };
        tabs::ask_for(run);
        *patience = Some(Timeout::new(PATIENCE_MS, || update(Self::stop_looking)));
    }

    fn stop_looking(&mut self) {
        let Some(awaited) = &mut self.awaited else { return };
        awaited.patience = None;
        // Files that another tab has brought may hold it.
        if self.sources.opening == 0 {
            awaited.is_overdue = true;
            let (instead, message) = (awaited.instead.take(), missing(awaited.place.run.as_ref()));
            self.notify(Severity::Error, message);
            instead.into_iter().for_each(|place| self.enter(place));
        }
    }

    /// Completes the place from its session, as far as that is known.
    pub(super) fn arrive(&mut self) {
        if !self.is_place_unchecked || !self.check_page() {
            return;
        }
        let Some(recording) = &self.recording else { return };
        let outline = &recording.outline;
        if let Some(lacking) = self.place.selection.filter(|it| recording.start(*it).is_none()) {
            if outline.is_streaming {
                return;
            }
            let (noun, index, all) = match lacking {
                Selection::Step(step) => ("step", step, outline.steps.len()),
                Selection::Lookup(lookup) => ("lookup", lookup, outline.lookups.len()),
                Selection::Call(call) => ("call", call, outline.calls.len()),
            };
            let message =
                format!("There is no {noun} {}. This run has {}.", index + 1, count(all, noun));
            (self.place.selection, self.place.poll) = (None, None);
            self.has_chosen = self.place.names_a_moment();
            self.notify(Severity::Error, message);
        }
        if let Some(other) = self.place.compared.clone().filter(|it| self.listing_of(it).is_none())
        {
            self.place.compared = None;
            self.notify(
                Severity::Error,
                format!("“{other}” is not open here, so nothing is compared with it."),
            );
        }
        self.is_place_unchecked = false;
        if self.place.motion != Motion::Following {
            self.place.selection = self.place.selection.or_else(|| self.likeliest_step());
            self.reveals_selection = true;
            self.keep_to_selection();
            if self.place.zoom.is_none() {
                self.bring_into_view();
            }
        }
    }

    /// Says whether the session is loaded, and shows the place's page.
    fn check_page(&mut self) -> bool {
        let Some(recording) = self.recording.as_ref().filter(|it| it.is_loaded()) else {
            return false;
        };
        let (key, pages) = (recording.key.clone(), &recording.outline.pages);
        let (shown, all) = (pages.iter().position(|page| page.shown), pages.len().max(1));
        match self.place.page.filter(|&page| page != shown.unwrap_or(0)) {
            Some(page) if page >= all => {
                let message =
                    format!("There is no page {}. This run has {}.", page + 1, count(all, "page"));
                self.notify(Severity::Error, message);
            }
            Some(page) if self.listing().is_some_and(|listing| !listing.unsaved) => {
                self.sources.send_and_remember(Request::ChoosePage(key.clone(), page));
                self.recording = Some(ShownSession::new(key));
                return false;
            }
            Some(page) => self.choose_page(page),
            None => {}
        }
        self.place.page = shown;
        true
    }

    /// Until the worker knows better, the last before the failure.
    fn likeliest_step(&self) -> Option<Selection> {
        let ShownSession { outline, opening, .. } = self.recording.as_ref()?;
        let failed_at = outline.failure.as_ref().map_or(0.0, |failure| failure.t);
        let likely = outline.steps.partition_point(|step| step.t <= failed_at).saturating_sub(1);
        (!outline.steps.is_empty()).then_some(Selection::Step(opening.unwrap_or(likely)))
    }
}

fn missing(run: Option<&Key>) -> String {
    let run = run.map_or("", String::as_str);
    format!(
        "The address is for “{run}”, which is not open here. Open it, and you are taken to the place."
    )
}
