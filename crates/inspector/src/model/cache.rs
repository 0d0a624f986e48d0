//! What the Cache panel has been told.

use stillframe_core::cache::Measurement;

#[derive(Default)]
pub struct CacheLab {
    /// Of the trial.
    pub measured: Option<Result<Measurement, String>>,
    /// Its latest scores at the cached place, oldest first.
    pub scores: Vec<f64>,
    /// The next session to open is two screenshots for a trial.
    pub awaits_screenshots: bool,
    /// A test file's name and its key.
    pub test_file: Option<(String, String)>,
}
