use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

pub fn corpus() -> PathBuf {
    let bundled = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/corpus");
    env::var_os("STILLFRAME_CORPUS").map_or(bundled, PathBuf::from)
}

pub fn stillframe() -> Command {
    Command::new(env!("CARGO_BIN_EXE_stillframe"))
}

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        code: output.status.code().unwrap_or_else(|| panic!("killed: {output:?}")),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
