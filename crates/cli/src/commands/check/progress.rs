//! A bar on a terminal, and a line now and then in a log.

use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::log;

const SECONDS_BETWEEN_LINES: u64 = 2;

pub struct Progress {
    bar: ProgressBar,
    lines_due: AtomicU64,
}

impl Progress {
    pub fn new(doing: &'static str, count: usize) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
        let bar = ProgressBar::new(count as u64).with_style(style.expect("the template is valid"));
        let bar = bar.with_message(doing).with_finish(ProgressFinish::AndClear);
        Self { bar, lines_due: AtomicU64::new(0) }
    }

    pub fn advance(&self) {
        let bar = &self.bar;
        bar.inc(1);
        let due = bar.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
        if bar.is_hidden() && self.lines_due.fetch_max(due, Ordering::Relaxed) < due {
            log(&format!("{}: {}/{}", bar.message(), bar.position(), bar.length().unwrap_or(0)));
        }
    }
}
