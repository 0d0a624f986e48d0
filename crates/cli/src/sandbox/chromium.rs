//! Starts Chromium.
//!
//! It is driven over a pair of pipes. So it opens no port that another user could join, and it
//! exits when they close, however this program ends.

use std::{
    ffi::OsString,
    io::{self, PipeReader, PipeWriter},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tempfile::TempDir;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    // The same pixels on every machine.
    "--disable-gpu",
    "--disable-lcd-text",
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Chromium's own services find only a proxy that does not exist. The page has its own route.
    "--proxy-server=offline.invalid",
    "--host-resolver-rules=MAP offline.invalid ~NOTFOUND",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-quic",
    "--disable-sync",
    "--disable-features=AutofillServerCommunication,MediaRouter,OptimizationHints,Translate",
];

const EXIT_LIMIT: Duration = Duration::from_secs(5);

pub struct Chromium {
    process: Child,
    profile: TempDir,
}

impl Chromium {
    /// Also returns the pipes that it reads commands from and writes answers to.
    pub fn start(program: &Path) -> Result<(Self, PipeWriter, PipeReader)> {
        let profile = tempfile::Builder::new().prefix("stillframe-chromium-").tempdir()?;
        let (its_input, commands) = io::pipe()?;
        let (answers, its_output) = io::pipe()?;
        let mut profile_flag = OsString::from("--user-data-dir=");
        profile_flag.push(profile.path());
        let process = piped(program, profile.path(), &its_input, &its_output)?
            .args(FLAGS)
            .arg(profile_flag)
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        Ok((Self { process, profile }, commands, answers))
    }

    /// Call once it has been asked to close.
    pub fn wait_for_exit(mut self) {
        let asked = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && asked.elapsed() < EXIT_LIMIT {
            thread::sleep(Duration::from_millis(20));
        }
        drop(self.profile);
    }
}

#[cfg(unix)]
fn piped(
    program: &Path,
    profile: &Path,
    input: &PipeReader,
    output: &PipeWriter,
) -> io::Result<Command> {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};

    // Chromium wants descriptors 3 and 4. The shell outlives even a killed parent, to tidy up.
    const SCRIPT: &str = r#""$@" 3<&0 4>&1 </dev/null >/dev/null; exec >&-; rm -rf -- "$0""#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT]).arg(profile).arg(program).process_group(0);
    command.stdin(input.try_clone()?).stdout(output.try_clone()?);
    // Chromium refuses to run as root with its protection on.
    if profile.metadata()?.uid() == 0 {
        command.arg("--no-sandbox");
    }
    Ok(command)
}

#[cfg(windows)]
fn piped(program: &Path, _: &Path, input: &PipeReader, output: &PipeWriter) -> io::Result<Command> {
    use std::os::windows::io::{AsRawHandle, RawHandle};

    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    const INHERIT: u32 = 1;
    let handles = [input.as_raw_handle(), output.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open for as long as its pipe is borrowed.
        if unsafe { SetHandleInformation(handle, INHERIT, INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let [input, output] = handles.map(|handle| handle as usize);
    let mut command = Command::new(program);
    command.arg(format!("--remote-debugging-io-pipes={input},{output}"));
    command.stdin(Stdio::null()).stdout(Stdio::null());
    Ok(command)
}
