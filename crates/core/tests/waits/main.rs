//! Waits on drawn sessions. The corpus is replayed by the tests of the `stillframe` program.

mod attribution;
mod calls;
mod diagnoses;
mod drawing;
mod evidence;
mod export;
mod flakes;
mod learned;
mod overview;
mod races;
mod recorded;
mod requests;
mod runs;
mod scenarios;
mod settings;
mod steady;
mod steps;
mod suite;
mod tracks;
mod tuning;
mod unseen;
