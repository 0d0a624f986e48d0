//! Writing to the terminal and to files.

mod files;
mod json;
mod terminal;

pub use self::{
    files::{is_special, save, save_folder},
    json::{WordedCause, WordedRisk, print_json},
    terminal::{log, paragraph, plain, print, program_name},
};
