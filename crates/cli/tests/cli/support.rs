use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

pub fn bundled_corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/corpus")
}

pub fn corpus() -> PathBuf {
    env::var_os("STILLFRAME_CORPUS").map_or_else(bundled_corpus, PathBuf::from)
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

/// Copies a session of the corpus, with its text changed.
pub fn copy(name: &str, to: PathBuf, change: impl Fn(String) -> String) {
    let from = corpus().join("waits").join(name);
    fs::create_dir_all(to.join("frames")).unwrap();
    for image in fs::read_dir(from.join("frames")).unwrap().map(Result::unwrap) {
        fs::copy(image.path(), to.join("frames").join(image.file_name())).unwrap();
    }
    let text = fs::read_to_string(from.join("session.jsonl")).unwrap();
    fs::write(to.join("session.jsonl"), change(text)).unwrap();
}

pub fn check(folder: &Path, args: &str) -> Finished {
    finish(stillframe().current_dir(folder).arg("check").args(args.split(' ')))
}
