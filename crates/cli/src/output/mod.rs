//! Writing to the terminal and to files.

mod files;
mod json;
mod terminal;

pub use self::{
    files::{is_special, save, save_folder},
    json::{WordedCause, WordedRisk, print_json},
    terminal::{code_block, log, paragraph, plain, plain_code, print, program_name},
};
