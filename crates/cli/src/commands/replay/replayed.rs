//! One step at one latency.

use stillframe_core::{
    diagnose::{Basis, StepReport, Verdict, Viewpoint, WaitReport},
    tune::Fragility,
};

pub struct Replayed {
    pub report: StepReport,
    pub fragility: Option<Fragility>,
    pub viewpoint: Viewpoint,
}

impl Replayed {
    /// What the totals and the exit code go by.
    pub fn verdict(&self) -> Option<Verdict> {
        self.report.counted(self.viewpoint).map(|wait| wait.verdict)
    }

    /// The wait whose polls are shown. A step that had none is shown with the what-if's.
    pub fn with_polls(&self) -> &WaitReport {
        let wait = self.report.wait(self.viewpoint);
        if wait.basis == Basis::NextCommand { &self.report.what_if } else { wait }
    }
}
