//! Asks for updates, and paints them. It sends no input.

use flate2::Decompress;
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::Image,
};

use crate::{
    Error,
    canvas::{Canvas, opaque},
    handshake::log_in,
    wire::{Socket, Wire},
    zrle,
};

const RAW: i32 = 0;
const COPY: i32 = 1;
const ZRLE: i32 = 16;
const RESIZE: i32 = -223;
/// Asking for the pointer's shape keeps most servers from painting it into the screen.
const CURSOR: i32 = -239;
const ENCODINGS: [i32; 5] = [COPY, ZRLE, RAW, RESIZE, CURSOR];

const SHARED: [u8; 1] = [1];
/// 32 bits a pixel, 24 of them colour, little-endian, with red, green and blue in that order.
const SET_PIXEL_FORMAT: [u8; 20] =
    [0, 0, 0, 0, 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 0, 8, 16, 0, 0, 0];

pub struct Viewer<S> {
    wire: Wire<S>,
    canvas: Canvas,
    zlib: Decompress,
    /// Pixels not yet painted at this size. A server may send its first screen in several updates.
    unpainted: u64,
}

impl<S: Socket> Viewer<S> {
    pub async fn join(socket: S, password: Option<&str>) -> Result<Self, Error> {
        let mut wire = Wire::new(socket);
        log_in(&mut wire, password).await?;
        wire.socket.send(&SHARED);
        let size = Size::new(wire.number(2).await?, wire.number(2).await?);
        let canvas = Canvas::new(size)?;
        // The server's own pixel format, and the desktop's name.
        wire.skip(16).await?;
        let name_length = wire.number(4).await?;
        wire.skip(name_length as usize).await?;

        wire.socket.send(&SET_PIXEL_FORMAT);
        let set_encodings = [2, 0, 0, ENCODINGS.len() as u8];
        wire.socket
            .send(&[&set_encodings, ENCODINGS.map(i32::to_be_bytes).as_flattened()].concat());
        let mut viewer = Self { wire, canvas, zlib: Decompress::new(true), unpainted: size.area() };
        viewer.request_update();
        Ok(viewer)
    }

    pub fn size(&self) -> Size {
        self.canvas.size()
    }

    /// Waits until the screen differs, perhaps in size. The first call gives the screen as it is.
    ///
    /// To stop, drop the viewer: it cannot go on once this future has been dropped unfinished.
    pub async fn next_frame(&mut self) -> Result<Image, Error> {
        loop {
            self.read_message().await?;
            if self.unpainted == 0
                && let Some(image) = self.canvas.take_change()
            {
                return Ok(image);
            }
        }
    }

    fn request_update(&mut self) {
        let incremental = u8::from(self.unpainted == 0);
        let area =
            [0, 0, self.size().width as u16, self.size().height as u16].map(u16::to_be_bytes);
        self.wire.socket.send(&[&[3, incremental], area.as_flattened()].concat());
    }

    async fn read_message(&mut self) -> Result<(), Error> {
        const UPDATE: u32 = 0;
        const BELL: u32 = 2;
        const CLIPBOARD: u32 = 3;
        match self.wire.number(1).await? {
            UPDATE => {
                self.wire.skip(1).await?;
                for _ in 0..self.wire.number(2).await? {
                    self.read_rectangle().await?;
                }
                self.request_update();
                Ok(())
            }
            BELL => Ok(()),
            CLIPBOARD => {
                self.wire.skip(3).await?;
                let length = self.wire.number(4).await?;
                self.wire.skip(length as usize).await
            }
            _ => Err(Error::Malformed("a message of an unknown type")),
        }
    }

    async fn read_rectangle(&mut self) -> Result<(), Error> {
        let Self { wire, canvas, zlib, unpainted } = self;
        let (x, y) = (wire.number(2).await?, wire.number(2).await?);
        let area = Rect::new(x, y, wire.number(2).await?, wire.number(2).await?);
        match wire.number(4).await? as i32 {
            RAW => {
                let bytes = wire.bytes(canvas.check(area)?.area() as usize * 4).await?;
                canvas.paint(area, &bytes.chunks_exact(4).map(opaque).collect::<Vec<_>>());
            }
            COPY => {
                let from = Rect { x: wire.number(2).await?, y: wire.number(2).await?, ..area };
                canvas.paint(canvas.check(area)?, &canvas.read(canvas.check(from)?));
            }
            ZRLE => {
                let length = wire.number(4).await? as usize;
                if length > zrle::longest(canvas.check(area)?) {
                    return Err(Error::Malformed("more data than its rectangle can hold"));
                }
                zrle::paint(canvas, area, zlib, &wire.bytes(length).await?)?;
            }
            RESIZE => {
                *canvas = Canvas::new(area.size())?;
                *unpainted = area.area();
                return Ok(());
            }
            CURSOR => {
                let shape_and_mask =
                    area.area() * 4 + u64::from(area.width.div_ceil(8) * area.height);
                return wire.skip(shape_and_mask as usize).await;
            }
            _ => return Err(Error::Malformed("an encoding that it was not asked for")),
        }
        *unpainted = unpainted.saturating_sub(area.area());
        Ok(())
    }
}
