//! Reads the packed recordings that `tests/fixtures/field/README.md` describes.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
    rc::Rc,
};

use serde::Deserialize;
use stillframe_core::{
    diagnose::Analyser,
    frames::{FrameSource, Frames},
    geometry::Size,
    pixels::Image,
    timeline::{Action, Frame, ImageId, NetworkSample, Timeline},
};

#[derive(Deserialize)]
struct Header {
    resolution: (u32, u32),
    runs: BTreeMap<String, PackedRun>,
}

#[derive(Deserialize)]
struct PackedRun {
    frames: Vec<(f64, Vec<usize>)>,
    network: Vec<(f64, f64, f64, u32)>,
    steps: Vec<Step>,
    end: f64,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    t: f64,
    input_at: f64,
    command: String,
    pub label: String,
    pub ready_at: f64,
    pub still_at: f64,
}

pub struct Run {
    pub name: String,
    pub steps: Vec<Step>,
    /// With requests in flight counted, as Playwright gives them.
    pub requests: Timeline,
    /// With byte totals only, as a hosted sandbox gives them.
    pub bytes: Timeline,
    screens: Rc<Screens>,
}

struct Screens {
    size: Size,
    /// RGB rows, shared by the runs of a program.
    rows: Rc<Vec<u8>>,
    /// For each image, the number of each of its rows.
    images: Vec<Vec<usize>>,
}

impl FrameSource for Screens {
    fn load(&self, image: ImageId) -> Result<Image, String> {
        let width = self.size.width as usize;
        let mut rgba = vec![255; self.size.area() as usize * 4];
        for (line, row) in rgba.chunks_exact_mut(width * 4).zip(&self.images[image.0 as usize]) {
            let rgb = self.rows[row * width * 3..].as_chunks::<3>().0;
            for (to, from) in line.as_chunks_mut::<4>().0.iter_mut().zip(rgb) {
                to[..3].copy_from_slice(from);
            }
        }
        Image::from_rgba(self.size, rgba).map_err(|error| error.to_string())
    }
}

pub fn read(pack: &Path) -> Vec<Run> {
    let file = BufReader::new(File::open(pack).unwrap());
    let mut unpacked = BufReader::new(lzma_rust2::XzReader::new(file, false));
    let (mut header, mut rows) = (String::new(), Vec::new());
    unpacked.read_line(&mut header).unwrap();
    unpacked.read_to_end(&mut rows).unwrap();
    let Header { resolution: (width, height), runs } = serde_json::from_str(&header).unwrap();
    let (size, rows) = (Size::new(width, height), Rc::new(rows));
    runs.into_iter().map(|(name, run)| Run::of(name, run, size, rows.clone())).collect()
}

impl Run {
    fn of(name: String, run: PackedRun, size: Size, rows: Rc<Vec<u8>>) -> Self {
        let (mut shown, mut images) = (vec![0; size.height as usize], Vec::new());
        let mut ids = HashMap::new();
        let frame = |(t, changes): &(f64, Vec<usize>)| {
            changes.as_chunks().0.iter().for_each(|&[y, row]| shown[y] = row);
            let image = *ids.entry(shown.clone()).or_insert_with(|| {
                images.push(shown.clone());
                ImageId(images.len() as u32 - 1)
            });
            Frame { t: *t, image, source: 0, lossy: false, look: false }
        };
        let action = |step: &Step| Action {
            t: step.t,
            input_at: Some(step.input_at),
            command: step.command.clone(),
            label: Some(step.label.clone()),
            ..Action::default()
        };
        let sample = |&(t, rx, tx, pending)| NetworkSample {
            t,
            rx,
            tx: Some(tx),
            pending: Some(pending),
            newest: None,
        };
        let requests = Timeline {
            resolution: size,
            frames: run.frames.iter().map(frame).collect(),
            network: run.network.iter().map(sample).collect(),
            actions: run.steps.iter().map(action).collect(),
            end: run.end,
            ..Timeline::default()
        };
        let mut bytes = requests.clone();
        bytes.network.iter_mut().for_each(|sample| sample.pending = None);
        let screens = Rc::new(Screens { size, rows, images });
        Self { name, steps: run.steps, requests, bytes, screens }
    }

    pub fn analyser(&self) -> Analyser {
        Analyser::new(Frames::new(self.screens.clone(), 64 << 20), 256 << 20)
    }
}
