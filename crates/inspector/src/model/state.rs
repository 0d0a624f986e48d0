//! The one state of the page.

use stillframe_messages::{
    Connection, ConnectionState, Event, Focus, Job, Key, Listing, Notice, Progress, Severity,
};

use super::{
    axis::Axis,
    cache::CacheLab,
    choices::{Dialog, Motion, Panel, Selection},
    session::ShownSession,
    sources::Sources,
    stage::Stage,
    tuning::Tuning,
};

pub struct Model {
    pub sources: Sources,
    pub library: Vec<Listing>,
    pub connection: Connection,
    pub progress: Option<Progress>,
    pub is_analysis_stopped: bool,
    pub notices: Vec<Notice>,
    pub dialog: Option<Dialog>,
    pub is_drop_hovering: bool,
    pub is_dragging: bool,

    pub recording: Option<ShownSession>,
    pub selection: Option<Selection>,
    pub poll: Option<usize>,
    /// Until the user chooses, the worker may move the selection to the guilty step.
    pub has_chosen: bool,
    pub playhead: f64,
    pub motion: Motion,
    pub speed: f64,
    /// `None` shows the whole recording.
    pub zoom: Option<Axis>,
    pub range: Option<(f64, f64)>,
    /// A fraction of the tracks' width.
    pub hover: Option<f64>,
    /// In CSS pixels, once the user has dragged it.
    pub timeline_height: Option<f64>,
    pub list_scroll: f64,
    pub reveals_selection: bool,
    pub reveals_code: bool,

    pub panel: Panel,
    pub stage: Stage,
    pub tuning: Tuning,
    pub cache: CacheLab,
    /// Asked for in the Tune panel or the Runs panel.
    pub job: Option<Job>,
    pub(super) jobs_asked: u32,
    pub copied: Option<String>,

    /// The session that the address names, until it has opened.
    pub(super) awaited: Option<Key>,
    pub(super) awaited_page: Option<usize>,
    pub(super) sent_focus: Focus,
}

impl Model {
    /// `receive` is given all that the worker says.
    pub fn new(receive: fn(Event)) -> Self {
        Self {
            sources: Sources::new(receive),
            library: Vec::new(),
            connection: Connection::default(),
            progress: None,
            is_analysis_stopped: false,
            notices: Vec::new(),
            dialog: None,
            is_drop_hovering: false,
            is_dragging: false,
            recording: None,
            selection: None,
            poll: None,
            has_chosen: false,
            playhead: 0.0,
            motion: Motion::Still,
            speed: 1.0,
            zoom: None,
            range: None,
            hover: None,
            timeline_height: None,
            list_scroll: 0.0,
            reveals_selection: false,
            reveals_code: false,
            panel: Panel::Why,
            stage: Stage::default(),
            tuning: Tuning::default(),
            cache: CacheLab::default(),
            job: None,
            jobs_asked: 0,
            copied: None,
            awaited: None,
            awaited_page: None,
            sent_focus: Focus::default(),
        }
    }

    pub fn key(&self) -> Option<&Key> {
        self.recording.as_ref().map(|recording| &recording.key)
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.library.iter().find(|listing| Some(&listing.key) == self.key())
    }

    /// Whether a reload would lose frames or steps.
    pub fn has_work_in_memory(&self) -> bool {
        self.library.iter().any(|listing| listing.unsaved && !listing.stored)
    }

    pub fn step(&self) -> Option<usize> {
        match self.selection? {
            Selection::Step(step) => Some(step),
            Selection::Lookup(_) => None,
        }
    }

    fn is_connected(&self) -> bool {
        self.connection.state == ConnectionState::Live
            && self.connection.session.as_ref() == self.key()
    }

    pub fn is_growing(&self) -> bool {
        self.is_connected() || self.listing().is_some_and(|listing| listing.streaming)
    }

    /// Whether the stage is the live screen of a sandbox.
    pub fn is_in_control(&self) -> bool {
        self.is_connected() && self.connection.takes_input && self.motion == Motion::Following
    }

    /// Whether this step's wait is still running on the live screen.
    pub fn is_waiting(&self, step: usize) -> bool {
        let is_last = self
            .recording
            .as_ref()
            .is_some_and(|recording| step + 1 == recording.outline.steps.len());
        is_last && self.is_connected() && self.connection.is_waiting
    }

    pub fn ask(&mut self, job: Option<Job>) {
        (self.job, self.is_analysis_stopped) = (job, false);
        self.jobs_asked += 1;
    }

    pub fn notify(&mut self, severity: Severity, message: impl Into<String>) {
        const MOST_NOTICES: usize = 5;
        let notice = Notice { severity, message: message.into() };
        self.notices.retain(|shown| *shown != notice);
        self.notices.push(notice);
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }
}
