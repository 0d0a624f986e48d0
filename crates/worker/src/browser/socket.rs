use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::{BinaryType, MessageEvent, WebSocket};

/// Above an 8K screenshot of noise in base64.
const LONGEST_MESSAGE_MIB: u32 = 192;

pub enum Message {
    Text(String),
    Binary(Vec<u8>),
}

/// A WebSocket that closes when dropped. Its errors never quote the address, which may hold a token.
pub struct Socket {
    pub sender: WebSocket,
    events: UnboundedReceiver<web_sys::Event>,
    _listener: Closure<dyn Fn(web_sys::Event)>,
}

impl Socket {
    pub async fn open(address: &str) -> Result<Self, String> {
        let sender = WebSocket::new(address).map_err(|_| {
            "The browser refused this address. It must start with ws:// or wss://, and a page \
             served over HTTPS may use ws:// on localhost only."
        })?;
        sender.set_binary_type(BinaryType::Arraybuffer);
        let (forward, events) = unbounded();
        let listener = Closure::new(move |event| _ = forward.unbounded_send(event));
        let handler = Some(listener.as_ref().unchecked_ref());
        sender.set_onopen(handler);
        sender.set_onmessage(handler);
        sender.set_onclose(handler);
        let mut socket = Self { sender, events, _listener: listener };
        match socket.events.next().await {
            Some(event) if event.type_() == "open" => Ok(socket),
            _ => Err("Nothing accepted the connection. Check the address and its token, and \
                      that the sandbox is running."
                .into()),
        }
    }

    /// `None` once the other side has closed.
    pub async fn next(&mut self) -> Result<Option<Message>, String> {
        let event =
            self.events.next().await.and_then(|event| event.dyn_into::<MessageEvent>().ok());
        let Some(data) = event.map(|event| event.data()) else { return Ok(None) };
        let text = data.dyn_ref::<js_sys::JsString>();
        let length = text.map_or_else(|| Uint8Array::new(&data).length(), |text| text.length());
        if length > LONGEST_MESSAGE_MIB << 20 {
            return Err(format!(
                "A message was larger than the limit of {LONGEST_MESSAGE_MIB} MiB."
            ));
        }
        Ok(Some(match text {
            Some(text) => Message::Text(text.into()),
            None => Message::Binary(Uint8Array::new(&data).to_vec()),
        }))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.sender.set_onopen(None);
        self.sender.set_onmessage(None);
        self.sender.set_onclose(None);
        self.sender.close().ok();
    }
}
