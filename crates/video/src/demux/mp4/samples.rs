//! Where each encoded picture is in the file, and when it is shown.

use std::iter::repeat_n;

use super::boxes::{Fields, MALFORMED, children, find};

/// A day at 60 a second.
const MOST_SAMPLES: u64 = 5_184_000;
const IS_NO_KEY: u64 = 0x1_0000;

/// Times are in the track's ticks.
pub struct Sample {
    pub offset: u64,
    pub size: u64,
    pub shown_at: i64,
    pub duration: u64,
    pub is_key: bool,
}

/// In the order of decoding.
pub struct Samples {
    pub list: Vec<Sample>,
    /// When the next one is decoded.
    clock: i64,
    /// A few bytes of index can claim billions. Each needs a byte of the file at least.
    most: u64,
}

type Fault = &'static str;

/// A value for each sample, from a table of counts and values.
fn runs(table: Option<&[u8]>) -> Result<impl Iterator<Item = u64>, Fault> {
    Ok(Fields::of(table)?.table(4)?.flat_map(|[count, value]| repeat_n(value, count as usize)))
}

impl Samples {
    pub fn of_tables(tables: &[u8], file_length: u64) -> Result<Self, Fault> {
        let mut samples = Self { list: Vec::new(), clock: 0, most: file_length.min(MOST_SAMPLES) };
        let table = |name| find(tables, name);
        let mut sizes = Fields::of(table("stsz"))?;
        let (common_size, count) = (sizes.word()?, samples.allow(sizes.word()?)?);
        let mut durations = runs(table("stts"))?;
        let mut delays = table("ctts").map(|it| runs(Some(it))).transpose()?.into_iter().flatten();
        let chunks = match table("co64") {
            Some(long) => Fields::of(Some(long))?.table(8)?,
            None => Fields::of(table("stco"))?.table(4)?,
        };
        let mut fillings = Fields::of(table("stsc"))?.table::<3>(4)?.peekable();
        let (mut in_chunk, keys) = (0, table("stss"));
        for ([mut offset], number) in chunks.zip(1..) {
            while let Some([_, filling, _]) = fillings.next_if(|[first, ..]| *first <= number) {
                in_chunk = filling;
            }
            for _ in 0..in_chunk.min(count - samples.list.len() as u64) {
                let size = if common_size == 0 { sizes.word()? } else { common_size };
                let times = [durations.next().ok_or(MALFORMED)?, delays.next().unwrap_or(0)];
                samples.add(&mut offset, size, times, keys.is_none());
            }
        }
        if (samples.list.len() as u64) < count {
            return Err(MALFORMED);
        }
        if keys.is_some() {
            for [number] in Fields::of(keys)?.table(4)? {
                samples.list.get_mut((number as usize).wrapping_sub(1)).ok_or(MALFORMED)?.is_key =
                    true;
            }
        }
        Ok(samples)
    }

    /// `start` is where the fragment's box is in the file.
    pub fn add_fragment(
        &mut self,
        movie: &[u8],
        track: u64,
        start: u64,
        fragment: &[u8],
    ) -> Result<(), Fault> {
        let is_own =
            |defaults: &&[u8]| Fields::of(Some(defaults)).and_then(|mut it| it.word()) == Ok(track);
        let usual = find(movie, "mvex").and_then(|all| children(all, "trex").find(is_own));
        for part in children(fragment, "traf") {
            let mut header = Fields::of(find(part, "tfhd"))?;
            if header.word()? != track {
                continue;
            }
            let mut usual = Fields::of(usual)?;
            usual.number(8)?;
            let base = header.optional(0x1, 8)?.unwrap_or(start);
            header.optional(0x2, 4)?;
            let mut default =
                |flag| Ok::<_, Fault>(header.optional(flag, 4)?.unwrap_or(usual.word()?));
            let (duration, size, flags) = (default(0x8)?, default(0x10)?, default(0x20)?);
            if let Some(time) = find(part, "tfdt") {
                self.clock = Fields::of(Some(time))?.long()? as i64;
            }
            let mut offset = base;
            for run in children(part, "trun") {
                let mut run = Fields::of(Some(run))?;
                let count = self.allow(run.word()?)?;
                if let Some(distance) = run.optional(0x1, 4)? {
                    offset = base.saturating_add_signed((distance as i32).into());
                }
                let mut first_flags = run.optional(0x4, 4)?;
                for _ in 0..count {
                    let duration = run.optional(0x100, 4)?.unwrap_or(duration);
                    let size = run.optional(0x200, 4)?.unwrap_or(size);
                    let flags = run.optional(0x400, 4)?.or(first_flags.take()).unwrap_or(flags);
                    let delay = run.optional(0x800, 4)?.unwrap_or(0);
                    self.add(&mut offset, size, [duration, delay], flags & IS_NO_KEY == 0);
                }
            }
        }
        Ok(())
    }

    fn allow(&self, count: u64) -> Result<u64, Fault> {
        let fits = self.list.len() as u64 + count <= self.most;
        fits.then_some(count).ok_or("its index lists more frames than a file can hold")
    }

    /// Moves `offset` and the clock past it. `delay` is from its decoding to its showing, and signed.
    fn add(&mut self, offset: &mut u64, size: u64, [duration, delay]: [u64; 2], is_key: bool) {
        let shown_at = self.clock.saturating_add((delay as i32).into());
        self.list.push(Sample { offset: *offset, size, shown_at, duration, is_key });
        (*offset, self.clock) =
            (offset.saturating_add(size), self.clock.saturating_add_unsigned(duration));
    }
}
