//! The numbers in a file of tiles.

use crate::ImageError;

pub fn malformed() -> ImageError {
    ImageError::Damaged("its tiles are malformed".into())
}

/// Seven bits to a byte, the lowest first.
pub fn put_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], ImageError> {
        self.0.split_off(..count).ok_or_else(malformed)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], ImageError> {
        self.bytes(N)?.try_into().map_err(|_| malformed())
    }

    pub fn number(&mut self) -> Result<u32, ImageError> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let [byte] = self.array()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(malformed())
    }

    /// A number of things that follow, of which there may be `most`.
    pub fn count(&mut self, most: usize) -> Result<usize, ImageError> {
        Some(self.number()? as usize).filter(|&count| count <= most).ok_or_else(malformed)
    }
}
