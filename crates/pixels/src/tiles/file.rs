//! One frame's file: where its tiles go, and those that are new in it.

use super::{
    map::{SIDE, Tile, TileMap, cell_bounds, cell_count},
    packing::{Packed, Palette},
    wire::{Cursor, malformed, put_number},
};
use crate::{Image, ImageError, Pixel, geometry::Size};

pub(crate) const MARK: [u8; 4] = *b"SFT1";
/// A frame takes tiles from no more files than this, so that any frame is quick to show.
pub(super) const MOST_SOURCES: usize = 48;
const DEFLATE_LEVEL: u8 = 6;
/// The checksum covers all from here.
const CHECKED_FROM: usize = 16;

/// Names a file, and tells it from another of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub name: u64,
    checksum: u32,
}

impl Link {
    fn read(from: &mut Cursor) -> Result<Self, ImageError> {
        Ok(Self {
            name: u64::from_be_bytes(from.array()?),
            checksum: u32::from_be_bytes(from.array()?),
        })
    }

    fn put(self, to: &mut Vec<u8>) {
        to.extend(self.name.to_be_bytes());
        to.extend(self.checksum.to_be_bytes());
    }
}

/// What a file says about itself, read without decoding it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    pub link: Link,
    pub size: Size,
    /// The other files that it names.
    pub sources: Vec<Link>,
}

impl Head {
    pub fn read(bytes: &[u8]) -> Result<Self, ImageError> {
        Self::take(&mut Cursor(bytes))
    }

    fn take(from: &mut Cursor) -> Result<Self, ImageError> {
        if from.array() != Ok(MARK) {
            return Err(malformed());
        }
        let (link, size) = (Link::read(from)?, Size::new(from.number()?, from.number()?));
        Image::check_size(size)?;
        let sources = (0..from.count(MOST_SOURCES + 1)?).map(|_| Link::read(from));
        Ok(Self { link, size, sources: sources.collect::<Result<_, _>>()? })
    }
}

pub struct TileFile {
    pub head: Head,
    /// Each cell with its tile, whose file is 0 for this one, or else counts the sources from 1.
    placed: Vec<(usize, Tile)>,
    palette: Box<[Pixel; 256]>,
    body: Vec<u8>,
    /// Where each of its own tiles starts in the body, and where its escapes do among all of those.
    starts: Vec<(usize, usize)>,
    escapes_at: usize,
}

/// The pixels of some tiles, and the width and the length of each.
pub(super) type NewTiles<'a> = (&'a [Pixel], &'a [(usize, usize)]);

/// `placed` is as in [`TileFile`].
pub(super) fn write(
    name: u64,
    size: Size,
    sources: &[Link],
    placed: &[(usize, Tile)],
    (mut pixels, shapes): NewTiles,
) -> (Link, Vec<u8>) {
    let mut body = Vec::new();
    put_number(&mut body, placed.len() as u32);
    let (mut next_cell, mut next_index) = (0, vec![0; sources.len() + 1]);
    for &(cell, Tile { file, index }) in placed {
        let leap = index.wrapping_sub(next_index[file as usize]) as i32;
        for number in [(cell - next_cell) as u32, file, (leap << 1 ^ leap >> 31) as u32] {
            put_number(&mut body, number);
        }
        (next_cell, next_index[file as usize]) = (cell + 1, index + 1);
    }
    let palette = Palette::of(pixels);
    palette.put(&mut body);
    put_number(&mut body, shapes.len() as u32);
    let mut escapes = Vec::new();
    for &(width, length) in shapes {
        palette.pack(
            pixels.split_off(..length).unwrap_or_default(),
            width,
            &mut body,
            &mut escapes,
        );
    }
    body.extend(escapes);

    let mut checked = Vec::new();
    for number in [size.width, size.height, sources.len() as u32] {
        put_number(&mut checked, number);
    }
    sources.iter().for_each(|source| source.put(&mut checked));
    checked.extend(miniz_oxide::deflate::compress_to_vec_zlib(&body, DEFLATE_LEVEL));
    let (link, mut file) = (Link { name, checksum: crc32fast::hash(&checked) }, MARK.to_vec());
    link.put(&mut file);
    file.extend(checked);
    (link, file)
}

impl TileFile {
    pub fn read(bytes: &[u8]) -> Result<Self, ImageError> {
        let mut from = Cursor(bytes);
        let head = Head::take(&mut from)?;
        if crc32fast::hash(&bytes[CHECKED_FROM..]) != head.link.checksum {
            return Err(ImageError::Damaged("its checksum is wrong".into()));
        }
        let cells = cell_count(head.size);
        let most = (head.size.area() as usize * 4).saturating_add(cells * SIDE as usize + 1024);
        let mut body =
            fdeflate::decompress_to_vec_bounded(from.0, most).map_err(|_| malformed())?;
        body.shrink_to_fit();

        let mut from = Cursor(&body);
        let (mut next_cell, mut next_index) = (0, vec![0_u32; head.sources.len() + 1]);
        let mut placed = Vec::new();
        for _ in 0..from.count(cells)? {
            let cell =
                next_cell + from.count(cells.checked_sub(next_cell + 1).ok_or_else(malformed)?)?;
            let (file, leap) = (from.count(head.sources.len())?, from.number()?);
            let index = next_index[file].wrapping_add(leap >> 1 ^ (leap & 1).wrapping_neg());
            placed.push((cell, Tile { file: file as u32, index }));
            (next_cell, next_index[file]) = (cell + 1, index.wrapping_add(1));
        }
        let (palette, mut starts, mut escaped) = (Palette::read(&mut from)?, Vec::new(), 0);
        for _ in 0..from.count(cells)? {
            starts.push((body.len() - from.0.len(), escaped));
            escaped += Packed::read(&mut from)?.escape_bytes();
        }
        let escapes_at = body.len() - from.0.len();
        from.bytes(escaped)?;
        Ok(Self { head, placed, palette, body, starts, escapes_at })
    }

    /// Whether it places every cell. If not, the others are as in its first source, which does.
    pub fn is_whole(&self) -> bool {
        self.placed.len() == cell_count(self.head.size)
    }

    /// Puts its tiles into a map of its size. `number` gives each file its number there.
    pub fn place(&self, map: &mut TileMap, number: impl FnMut(Link) -> u32) {
        let links = [&self.head.link].into_iter().chain(&self.head.sources);
        let numbers: Vec<_> = links.copied().map(number).collect();
        for &(cell, tile) in &self.placed {
            map.tiles[cell] = Tile { file: numbers[tile.file as usize], ..tile };
        }
    }

    /// Paints one of its own tiles on a cell of an image.
    pub fn paint(&self, index: u32, image: &mut Image, cell: usize) -> Result<(), ImageError> {
        let (start, escapes) = *self.starts.get(index as usize).ok_or_else(malformed)?;
        let (packed, bounds) =
            (Packed::read(&mut Cursor(&self.body[start..]))?, cell_bounds(image.size(), cell));
        if Size::new(packed.width.into(), packed.height.into()) != bounds.size() {
            return Err(malformed());
        }
        let stride = image.size().width as usize;
        let rows = &mut image.pixels_mut()[bounds.y as usize * stride + bounds.x as usize..];
        packed.unpack(&self.palette, &self.body[self.escapes_at + escapes..], rows, stride);
        Ok(())
    }

    /// Its weight in a cache.
    pub fn bytes(&self) -> usize {
        self.body.len() + size_of_val(&self.placed[..]) + size_of_val(&*self.palette)
    }
}
