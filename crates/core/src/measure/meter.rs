//! All the pixel work that waits need, cached by pair of images.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use super::{fingerprint::Fingerprint, motion::Motion, placeholder::Placeholders, stats::to_fixed};
use crate::{
    frames::{ByteCache, Frames, Paused},
    geometry::{Rect, Size},
    pixels::{DiffOptions, Image, compare, compare_rows, diff},
    settings::TestDriverSettings,
    timeline::ImageId,
};

/// A renderer may repaint the same content this far off in a colour channel.
const LOSSLESS_TOLERANCE: u8 = 2;
/// What is left of JPEG and video noise in the average of a few pixels.
const LOSSY_TOLERANCE: u8 = 16;
/// pixelmatch's threshold for a change that is plain to see: about 24 levels of grey.
const CLEAR_THRESHOLD: f64 = 0.09;
/// What an entry costs beyond its contents.
const ENTRY_BYTES: usize = 128;

/// How the SDK's rule compares two polls: at which size, how sensitively, and leaving out what.
#[derive(Clone, Debug)]
pub(crate) struct PollDiff {
    size: Size,
    options: DiffOptions,
    key: u64,
}

impl PollDiff {
    pub fn new(sdk: &TestDriverSettings, ignore: &[Rect], resolution: Size) -> Self {
        let side = |side: u32| ((f64::from(side) * sdk.scale) as u32).max(1);
        let size = Size::new(side(resolution.width), side(resolution.height));
        let ignore: Vec<Rect> = ignore.iter().map(|rect| rect.rescaled(resolution, size)).collect();
        let mut hasher = DefaultHasher::new();
        (size, sdk.pixel_threshold.to_bits(), &ignore).hash(&mut hasher);
        let options = DiffOptions { threshold: sdk.pixel_threshold, include_aa: false, ignore };
        Self { size, options, key: hasher.finish() }
    }
}

/// Measures pairs of images, and keeps what it measured.
pub struct Meter {
    pub frames: Frames,
    readable: HashMap<ImageId, bool>,
    shrunk: ByteCache<(ImageId, Size), Rc<Image>>,
    last_shrunk: Option<(ImageId, Rc<Image>)>,
    percents: ByteCache<(ImageId, ImageId, u64), f64>,
    motions: ByteCache<(ImageId, ImageId, bool, Size), Rc<Motion>>,
    placeholders: ByteCache<(ImageId, Size), Rc<Placeholders>>,
    fingerprints: ByteCache<ImageId, Rc<Fingerprint>>,
    /// Whether anything was measured since the last pause.
    has_worked: bool,
    /// The weight of what was measured since a call last finished, and the most that is sure to
    /// stay cached.
    unfinished_bytes: usize,
    safe_bytes: usize,
}

impl Meter {
    pub(crate) fn new(frames: Frames, budget_bytes: usize) -> Self {
        Self {
            frames,
            readable: HashMap::new(),
            shrunk: ByteCache::new(budget_bytes / 2),
            last_shrunk: None,
            percents: ByteCache::new(budget_bytes / 8),
            motions: ByteCache::new(budget_bytes / 4),
            placeholders: ByteCache::new(budget_bytes / 16),
            fingerprints: ByteCache::new(budget_bytes / 16),
            has_worked: false,
            unfinished_bytes: 0,
            safe_bytes: budget_bytes / 16,
        }
    }

    /// A call that is resumed must get further each time. So it measures at least once, and runs
    /// to its end when the caches might lose what it has measured.
    fn checkpoint(&mut self) -> Result<(), Paused> {
        if self.has_worked && self.unfinished_bytes < self.safe_bytes {
            self.frames.checkpoint().inspect_err(|_| self.has_worked = false)?;
        }
        self.has_worked = true;
        Ok(())
    }

    pub(crate) fn finish_call(&mut self) {
        self.unfinished_bytes = 0;
    }

    fn weigh(&mut self, bytes: usize) -> usize {
        self.unfinished_bytes += bytes + ENTRY_BYTES;
        bytes + ENTRY_BYTES
    }

    /// Frees the pixels and keeps the measurements, for a session that is set aside.
    pub fn release(&mut self) {
        self.frames.release();
        self.shrunk.clear();
        self.last_shrunk = None;
    }

    pub(crate) fn forget(&mut self, image: ImageId) {
        self.readable.remove(&image);
    }

    pub(crate) fn is_readable(&mut self, image: ImageId) -> Result<bool, Paused> {
        if let Some(&readable) = self.readable.get(&image) {
            return Ok(readable);
        }
        self.checkpoint()?;
        let readable = self.frames.get(image).is_some();
        self.readable.insert(image, readable);
        Ok(readable)
    }

    fn shrunk(&mut self, image: ImageId, size: Size) -> Option<Rc<Image>> {
        if let Some(small) = self.shrunk.get(&(image, size)) {
            return Some(small.clone());
        }
        let whole = self.frames.get(image)?;
        let last = self.last_shrunk.take().filter(|(_, small)| small.size() == size);
        let known =
            last.and_then(|(last, small)| Some((small, self.frames.changed_rows(last, image)?)));
        let small = Rc::new(match known {
            Some((small, rows)) => whole.shrink_over(Rc::unwrap_or_clone(small), &rows),
            None => whole.shrink(size).ok()?,
        });
        self.last_shrunk = Some((image, small.clone()));
        self.shrunk.insert((image, size), small.clone(), small.rgba().len());
        Some(small)
    }

    /// The SDK's diff, rounded to two decimals. `None` where an image is missing or broken.
    pub(crate) fn percent(
        &mut self,
        a: ImageId,
        b: ImageId,
        poll_diff: &PollDiff,
    ) -> Result<Option<f64>, Paused> {
        if let Some(&percent) = self.percents.get(&(a, b, poll_diff.key)) {
            return Ok(Some(percent));
        }
        if !self.is_readable(a)? || !self.is_readable(b)? {
            return Ok(None);
        }
        if a == b {
            return Ok(Some(0.0));
        }
        self.checkpoint()?;
        let pair = self.shrunk(a, poll_diff.size).zip(self.shrunk(b, poll_diff.size));
        let diff = pair.and_then(|(a, b)| diff(&a, &b, &poll_diff.options).ok());
        let percent = diff.and_then(|diff| to_fixed(diff.share * 100.0, 2).parse().ok());
        if let Some(percent) = percent {
            let bytes = self.weigh(0);
            self.percents.insert((a, b, poll_diff.key), percent, bytes);
        }
        Ok(percent)
    }

    /// `None` where an image is missing or broken.
    pub(crate) fn motion(
        &mut self,
        a: ImageId,
        b: ImageId,
        lossy: bool,
        screen: Size,
    ) -> Result<Option<Rc<Motion>>, Paused> {
        let key = (a, b, lossy, screen);
        if let Some(motion) = self.motions.get(&key) {
            return Ok(Some(motion.clone()));
        }
        if !self.is_readable(a)? || !self.is_readable(b)? {
            return Ok(None);
        }
        if a == b {
            return Ok(Some(Rc::default()));
        }
        self.checkpoint()?;
        let motion = self.measure_motion(a, b, lossy, screen).map(Rc::new);
        if let Some(motion) = &motion {
            let bytes = self.weigh(motion.bytes() + ENTRY_BYTES);
            self.motions.insert(key, motion.clone(), bytes);
        }
        Ok(motion)
    }

    fn measure_motion(
        &mut self,
        a: ImageId,
        b: ImageId,
        lossy: bool,
        screen: Size,
    ) -> Option<Motion> {
        let mut pair = (self.frames.get(a)?, self.frames.get(b)?);
        let size = pair.0.size();
        if size != pair.1.size() {
            return Some(Motion::resized(pair.1.size(), screen));
        }
        if lossy {
            let factor = if size.width >= 640 { 4 } else { 2 };
            let averaged = Size::new((size.width / factor).max(1), (size.height / factor).max(1));
            pair = (paled(&*self.shrunk(a, averaged)?)?, paled(&*self.shrunk(b, averaged)?)?);
        }
        let options =
            DiffOptions { threshold: CLEAR_THRESHOLD, include_aa: true, ignore: Vec::new() };
        let tolerance = if lossy { LOSSY_TOLERANCE } else { LOSSLESS_TOLERANCE };
        let comparison = match self.frames.changed_rows(a, b).filter(|_| !lossy) {
            Some(rows) => compare_rows(&pair.0, &pair.1, &options, tolerance, &rows),
            None => compare(&pair.0, &pair.1, &options, tolerance),
        };
        Some(Motion::of(&comparison.ok()?, screen))
    }

    /// `None` for a missing or broken image.
    pub(crate) fn fingerprint(
        &mut self,
        image: ImageId,
    ) -> Result<Option<Rc<Fingerprint>>, Paused> {
        if let Some(known) = self.fingerprints.get(&image) {
            return Ok(Some(known.clone()));
        }
        self.checkpoint()?;
        let Some(pixels) = self.frames.get(image) else { return Ok(None) };
        let fingerprint = Rc::new(Fingerprint::of(&pixels));
        let bytes = self.weigh(fingerprint.cells.len());
        self.fingerprints.insert(image, fingerprint.clone(), bytes);
        Ok(Some(fingerprint))
    }

    pub(crate) fn placeholders(
        &mut self,
        image: ImageId,
        screen: Size,
    ) -> Result<Rc<Placeholders>, Paused> {
        if let Some(found) = self.placeholders.get(&(image, screen)) {
            return Ok(found.clone());
        }
        self.checkpoint()?;
        let found = self.frames.get(image).map(|image| Placeholders::find(&image, screen));
        let found = Rc::new(found.unwrap_or_default());
        let bytes = self.weigh(found.bytes());
        self.placeholders.insert((image, screen), found.clone(), bytes);
        Ok(found)
    }
}

/// Keeps the brightness and a quarter of the colour, as codecs are much rougher with colour.
fn paled(image: &Image) -> Option<Rc<Image>> {
    let mut rgba = image.rgba().to_vec();
    for pixel in rgba.as_chunks_mut::<4>().0 {
        let [red, green, blue, _] = pixel.map(u16::from);
        let luma = (77 * red + 150 * green + 29 * blue) >> 8;
        pixel[..3]
            .iter_mut()
            .for_each(|channel| *channel = ((luma * 3 + u16::from(*channel)) / 4) as u8);
    }
    Image::from_rgba(image.size(), rgba).ok().map(Rc::new)
}
