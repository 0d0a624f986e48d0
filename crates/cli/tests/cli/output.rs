//! The exit code stays true when output cannot be written.

use std::{fs, io, process::Command};

use tempfile::tempdir;

use crate::support::{corpus, finish, stillframe};

fn command(line: &str) -> Command {
    let mut command = stillframe();
    command.current_dir(corpus()).args(line.split(' '));
    command
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    let lines = [
        ("check waits/static-skeleton --max-early 0", 1),
        ("check waits/hover-tooltip", 0),
        ("check nowhere", 2),
        ("replay waits/static-skeleton", 1),
        ("replay waits/static-skeleton --json", 1),
        ("tune waits/static-skeleton --latency 0", 0),
        ("diff cache/identical.cached.png cache/clock-changed.current.png", 1),
    ];
    for (line, code) in lines {
        let (_, closed) = io::pipe().unwrap();
        let status = command(line).stdout(closed.try_clone().unwrap()).stderr(closed).status();
        assert_eq!(status.unwrap().code(), Some(code), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_is_lost_is_an_error() {
    for flag in ["--markdown -", "--junit -", "--json-file -", "--html -", "--json"] {
        let full = fs::File::create("/dev/full").unwrap();
        let lost = finish(command(&format!("check waits/hover-tooltip {flag}")).stdout(full));
        assert!(lost.code == 2 && lost.stderr.contains("No space left"), "{flag}: {lost:?}");
    }
}

#[test]
fn a_report_that_cannot_be_written_is_named() {
    let top = tempdir().unwrap();
    fs::write(top.path().join("file"), "").unwrap();
    let report = top.path().join("file/report.xml");
    let refused = finish(command("check waits/hover-tooltip --junit").arg(report));
    assert!(refused.code == 2 && refused.stderr.contains("report.xml"), "{refused:?}");
}

#[test]
fn printed_commands_start_as_the_program_was_started() {
    let said = finish(command("check waits/static-skeleton").env("STILLFRAME_VIA_NPM", "1")).stdout;
    assert!(said.contains("npx --no-install stillframe waits/static-skeleton"), "{said}");
}
