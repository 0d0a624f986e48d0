//! Waits on drawn sessions. The corpus is replayed by the tests of the `stillframe` program.

mod drawing;
mod evidence;
mod field;
mod recorded;
mod scenarios;
mod settings;
mod strays;
mod tracks;
mod tuning;
mod unseen;
