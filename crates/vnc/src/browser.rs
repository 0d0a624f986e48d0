//! The browser's WebSocket, in a page or a worker.

use futures_channel::mpsc;
use futures_util::StreamExt;
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, MessageEvent, WebSocket};

use crate::{Error, Socket};

/// Closes when dropped.
pub struct BrowserSocket {
    socket: WebSocket,
    chunks: mpsc::UnboundedReceiver<Vec<u8>>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl BrowserSocket {
    pub fn open(url: &str) -> Result<Self, Error> {
        let socket = WebSocket::new(url).map_err(|_| Error::Unreachable)?;
        socket.set_binary_type(BinaryType::Arraybuffer);
        let (sender, chunks) = mpsc::unbounded();
        // A close event has no data, and text is not VNC: either one ends the stream.
        let listener =
            Closure::new(move |event: MessageEvent| match event.data().dyn_ref::<ArrayBuffer>() {
                Some(buffer) => drop(sender.unbounded_send(Uint8Array::new(buffer).to_vec())),
                None => sender.close_channel(),
            });
        socket.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        socket.set_onclose(Some(listener.as_ref().unchecked_ref()));
        Ok(Self { socket, chunks, _listener: listener })
    }
}

impl Socket for BrowserSocket {
    async fn receive(&mut self) -> Option<Vec<u8>> {
        self.chunks.next().await
    }

    fn send(&mut self, bytes: &[u8]) {
        self.socket.send_with_u8_array(bytes).ok();
    }
}

impl Drop for BrowserSocket {
    fn drop(&mut self) {
        self.socket.set_onmessage(None);
        self.socket.set_onclose(None);
        self.socket.close().ok();
    }
}
