//! The viewer against a real TigerVNC, over plain TCP.
#![cfg(target_os = "linux")]

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    time::Duration,
};

use futures_util::FutureExt;
use stillframe_core::{geometry::Size, pixels::Image};
use stillframe_vnc::{Error, Socket, Viewer};

const PASSWORD: &str = "letmein";

struct Tcp(TcpStream);

impl Socket for Tcp {
    async fn receive(&mut self) -> Option<Vec<u8>> {
        let mut chunk = [0; 1000];
        let length = self.0.read(&mut chunk).ok().filter(|&length| length > 0)?;
        Some(chunk[..length].into())
    }

    fn send(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).ok();
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Unlike `kill()`, this lets an X server remove its socket.
        let terminate = format!("kill {}", self.0.id());
        Command::new("sh").args(["-c", &terminate]).status().unwrap();
        self.0.wait().unwrap();
    }
}

struct Desktop {
    _server: Running,
    _folder: tempfile::TempDir,
    display: String,
    port: u16,
}

impl Desktop {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = format!("echo {PASSWORD} | tigervncpasswd -f");
        let password = Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
        fs::write(folder.path().join("password"), password).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let options =
            "-displayfd 1 -geometry 333x211 -localhost -nolisten tcp -SecurityTypes VncAuth";
        let mut server = Command::new("Xtigervnc");
        server.args(options.split(' ')).args(["-rfbport", &port.to_string(), "-PasswordFile"]);
        server.arg(folder.path().join("password")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("`cargo xtask test` installs TigerVNC"));
        let number =
            BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, _folder: folder, display: format!(":{number}"), port }
    }

    fn join(&self, password: Option<&str>) -> Result<Viewer<Tcp>, Error> {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        Viewer::join(Tcp(stream), password).now_or_never().unwrap()
    }

    fn run(&self, line: &str) -> Running {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        Running(
            command
                .args(words)
                .env("DISPLAY", &self.display)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

fn frame_where(viewer: &mut Viewer<Tcp>, wanted: impl Fn(&Image) -> bool) -> Image {
    let mut frames =
        std::iter::repeat_with(|| viewer.next_frame().now_or_never().unwrap().unwrap());
    frames.find(wanted).unwrap()
}

fn count(image: &Image, colour: [u8; 3]) -> usize {
    image.rgba().chunks(4).filter(|pixel| pixel[..3] == colour && pixel[3] == 255).count()
}

#[test]
fn sees_a_window_appear_in_its_exact_colour_and_the_screen_change_size() {
    let desktop = Desktop::start();
    let mut viewer = desktop.join(Some(PASSWORD)).unwrap();
    assert_eq!(frame_where(&mut viewer, |_| true).size(), Size::new(333, 211));

    // A second viewer must not push out the first.
    let _other = desktop.join(Some(PASSWORD)).unwrap();
    let _window = desktop.run("xlogo -geometry 100x70+9+7 -bw 0 -bg #123456 -fg #123456");
    let shown = frame_where(&mut viewer, |image| count(image, [0x12, 0x34, 0x56]) > 0);
    assert_eq!(count(&shown, [0x12, 0x34, 0x56]), 100 * 70);
    assert_eq!(shown.rgba()[(7 * 333 + 9) * 4..][..3], [0x12, 0x34, 0x56]);

    let _resize = desktop.run("xrandr -s 640x480");
    let resized = frame_where(&mut viewer, |image| image.size() == Size::new(640, 480));
    assert_eq!(count(&resized, [0x12, 0x34, 0x56]), 100 * 70);
}

#[test]
fn tells_a_missing_password_from_a_wrong_one() {
    let desktop = Desktop::start();
    assert_eq!(desktop.join(None).err(), Some(Error::PasswordNeeded));
    assert_eq!(desktop.join(Some("guess")).err(), Some(Error::WrongPassword));
}
