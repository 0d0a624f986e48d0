//! All that the worker holds. It is borrowed briefly, and never across an `await`.

use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    task::{Poll, Waker},
};

use stillframe_core::text::unmatched_override;
use stillframe_messages::{Focus, Severity};

use crate::{browser::notify, library::Library};

#[derive(Default)]
pub struct Workspace {
    pub library: Library,
    pub focus: Focus,
    /// How often anything but the analysis has had the use of it.
    pub changes: u64,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
    static HAS_CHANGED: Cell<bool> = const { Cell::new(false) };
    static SLEEPER: Cell<Option<Waker>> = const { Cell::new(None) };
}

/// For the analysis itself, which need not be woken.
pub fn with<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    WORKSPACE.with_borrow_mut(work)
}

pub fn change<T>(change: impl FnOnce(&mut Workspace) -> T) -> T {
    HAS_CHANGED.set(true);
    SLEEPER.take().inspect(Waker::wake_by_ref);
    with(|workspace| {
        workspace.changes += 1;
        change(workspace)
    })
}

/// Whether anything changed since this was last asked.
pub fn take_change() -> bool {
    HAS_CHANGED.take()
}

pub async fn changed() {
    poll_fn(|context| {
        SLEEPER.set(Some(context.waker().clone()));
        if take_change() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

impl Workspace {
    pub fn set_focus(&mut self, mut focus: Focus) {
        if let Err(error) = focus.settings.validate() {
            notify(Severity::Error, format!("These settings were not applied: {error}."));
            focus.settings = self.focus.settings.clone();
        }
        if focus.settings.steps != self.focus.settings.steps {
            for unmatched in self.library.unmatched_overrides(&focus.settings) {
                notify(Severity::Warning, unmatched_override(unmatched));
            }
        }
        if focus.session != self.focus.session {
            self.library.release_all();
        }
        self.focus = focus;
    }
}
