//! The one state of the page.

use gloo_timers::callback::Timeout;
use stillframe_core::{cache::Chosen, settings::Settings};
use stillframe_messages::{
    Connection, ConnectionState, Event, Focus, Job, Key, Listing, Notice, Progress, Severity,
};

use super::{
    Hover,
    cache::CacheLab,
    choices::{Dialog, Motion, Selection},
    place::Place,
    session::ShownSession,
    sources::Sources,
    stage::Stage,
    suite::Suite,
    undo::Undo,
};

pub struct Model {
    pub sources: Sources,
    pub library: Vec<Listing>,
    pub suite: Suite,
    pub connection: Connection,
    pub progress: Option<Progress>,
    pub is_analysis_stopped: bool,
    pub notices: Vec<Notice>,
    pub dialog: Option<Dialog>,
    pub is_drop_hovering: bool,
    pub is_dragging: bool,

    pub place: Place,
    /// That of the place's run.
    pub recording: Option<ShownSession>,
    /// Until the user chooses, the worker may move the selection to the guilty step.
    pub has_chosen: bool,
    pub hover: Option<Hover>,
    pub reveals_selection: bool,
    pub reveals_code: bool,

    pub stage: Stage,
    pub cache: CacheLab,
    /// Auto-tune, while it is running.
    pub job: Option<Job>,
    pub copied: Option<String>,

    pub(super) settings_undo: Undo<Option<Settings>>,
    pub(super) thresholds_undo: Undo<Chosen>,
    /// The place of the last change, which is where Back leads if the next one goes away.
    pub(super) last_place: Place,
    pub(super) awaited: Option<Awaited>,
    /// The place came from outside, and may name what its run lacks.
    pub(super) is_place_unchecked: bool,
    /// Goes up whenever the page starts with nothing of a session.
    pub visits: u32,
    pub(super) jobs_asked: u32,
    pub(super) sent_focus: Focus,
}

/// A place whose run is not open yet, or that names none.
#[derive(Default)]
pub(super) struct Awaited {
    pub place: Place,
    /// What to show if its run does not come.
    pub instead: Option<Place>,
    /// It runs out when no other tab and no test has brought the run.
    pub patience: Option<Timeout>,
    /// The user has been told, and may still open the run.
    pub is_overdue: bool,
}

impl Model {
    /// `receive` is given all that the worker says.
    pub fn new(receive: fn(Event)) -> Self {
        Self {
            sources: Sources::new(receive),
            library: Vec::new(),
            suite: Suite::default(),
            connection: Connection::default(),
            progress: None,
            is_analysis_stopped: false,
            notices: Vec::new(),
            dialog: None,
            is_drop_hovering: false,
            is_dragging: false,
            place: Place::default(),
            recording: None,
            has_chosen: false,
            hover: None,
            reveals_selection: false,
            reveals_code: false,
            stage: Stage::default(),
            cache: CacheLab::default(),
            job: None,
            copied: None,
            settings_undo: Undo::default(),
            thresholds_undo: Undo::default(),
            last_place: Place::default(),
            awaited: None,
            is_place_unchecked: false,
            visits: 0,
            jobs_asked: 0,
            sent_focus: Focus::default(),
        }
    }

    pub fn key(&self) -> Option<&Key> {
        self.place.run.as_ref()
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.listing_of(self.key()?)
    }

    pub fn listing_of(&self, key: &Key) -> Option<&Listing> {
        self.library.iter().find(|listing| listing.key == *key)
    }

    /// Whether something is on its way to being shown.
    pub fn is_opening(&self) -> bool {
        let is_looking = self.awaited.as_ref().is_some_and(|it| it.patience.is_some());
        !self.sources.is_launched
            || self.sources.opening > 0
            || self.recording.is_some()
            || is_looking
    }

    /// Whether a reload would lose frames or steps.
    pub fn has_work_in_memory(&self) -> bool {
        self.library.iter().any(|listing| listing.unsaved && !listing.stored)
    }

    pub fn step(&self) -> Option<usize> {
        match self.place.selection? {
            Selection::Step(step) => Some(step),
            _ => None,
        }
    }

    pub(super) fn is_connected(&self) -> bool {
        self.connection.state == ConnectionState::Live
            && self.connection.session.as_ref() == self.key()
    }

    pub fn is_growing(&self) -> bool {
        self.is_connected() || self.listing().is_some_and(|listing| listing.streaming)
    }

    /// Whether the stage is the live screen of a sandbox.
    pub fn is_in_control(&self) -> bool {
        self.is_connected() && self.connection.takes_input && self.place.motion == Motion::Following
    }

    /// Whether this step's wait is still running on the live screen.
    pub fn is_waiting(&self, step: usize) -> bool {
        let is_last = self
            .recording
            .as_ref()
            .is_some_and(|recording| step + 1 == recording.outline.steps.len());
        is_last && self.is_connected() && self.connection.is_waiting
    }

    pub fn notify(&mut self, severity: Severity, message: impl Into<String>) {
        const MOST_NOTICES: usize = 5;
        let notice = Notice { severity, message: message.into() };
        self.notices.retain(|shown| *shown != notice);
        self.notices.push(notice);
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }
}
