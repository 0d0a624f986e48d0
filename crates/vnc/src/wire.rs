//! A stream of bytes, however the socket cuts it up.

use crate::Error;

pub trait Socket {
    /// `None` once it is closed.
    fn receive(&mut self) -> impl Future<Output = Option<Vec<u8>>>;
    /// A failure shows at the next `receive`.
    fn send(&mut self, bytes: &[u8]);
}

pub struct Wire<S> {
    pub socket: S,
    chunk: Vec<u8>,
    used: usize,
}

impl<S: Socket> Wire<S> {
    pub fn new(socket: S) -> Self {
        Self { socket, chunk: Vec::new(), used: 0 }
    }

    /// Takes memory only as the bytes arrive, whatever length the server claims.
    pub async fn bytes(&mut self, length: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        while bytes.len() < length {
            bytes.extend_from_slice(self.some(length - bytes.len()).await?);
        }
        Ok(bytes)
    }

    pub async fn skip(&mut self, mut length: usize) -> Result<(), Error> {
        while length > 0 {
            length -= self.some(length).await?.len();
        }
        Ok(())
    }

    /// An unsigned big-endian number of up to four bytes.
    pub async fn number(&mut self, length: usize) -> Result<u32, Error> {
        Ok(self.bytes(length).await?.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    async fn some(&mut self, most: usize) -> Result<&[u8], Error> {
        if self.used == self.chunk.len() {
            self.chunk = self.socket.receive().await.ok_or(Error::Closed)?;
            self.used = 0;
        }
        let start = self.used;
        self.used += most.min(self.chunk.len() - start);
        Ok(&self.chunk[start..self.used])
    }
}
