//! WebCodecs' decoder as a stream of pictures, fed no faster than they are taken.

use std::{
    cell::RefCell,
    collections::VecDeque,
    future::poll_fn,
    ops::Deref,
    rc::Rc,
    task::{Poll, Waker},
};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::{
    Error,
    bindings::{EncodedVideoChunk, VideoDecoder, VideoFrame, field, message, object},
    demux::{Chunk, Video},
};

/// Enough to keep the decoder busy while a picture is encoded.
const CHUNKS_AHEAD: u32 = 4;

/// A decoder stalls unless its frames are closed.
pub struct Picture(VideoFrame);

impl Deref for Picture {
    type Target = VideoFrame;

    fn deref(&self) -> &VideoFrame {
        &self.0
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// What the browser's callbacks leave.
#[derive(Default)]
struct Inbox {
    pictures: VecDeque<Picture>,
    fault: Option<String>,
    finished: bool,
    waker: Option<Waker>,
}

fn deliver(inbox: &RefCell<Inbox>, change: impl FnOnce(&mut Inbox)) {
    change(&mut inbox.borrow_mut());
    let waker = inbox.borrow_mut().waker.take();
    waker.into_iter().for_each(Waker::wake);
}

type Callback = Closure<dyn FnMut(JsValue)>;

pub struct Decoder {
    video: Video,
    decoder: VideoDecoder,
    inbox: Rc<RefCell<Inbox>>,
    has_key_frame: bool,
    is_flushing: bool,
    _callbacks: [Callback; 3],
}

impl Decoder {
    pub async fn new(video: Video) -> Result<Self, Error> {
        let description = video.description.as_deref().map(Uint8Array::from);
        let description = description.map_or(JsValue::UNDEFINED, Into::into);
        let config = object(&[("codec", &(&video.codec).into()), ("description", &description)]);
        let asked = VideoDecoder::is_config_supported(&config).map_err(|_| Error::NoDecoder)?;
        let unsupported = || Error::Codec(video.codec_name().into());
        if !JsFuture::from(asked).await.is_ok_and(|answer| field(&answer, "supported").is_truthy())
        {
            return Err(unsupported());
        }

        let inbox = Rc::new(RefCell::new(Inbox::default()));
        let callback = |change: fn(&mut Inbox, JsValue)| {
            let inbox = inbox.clone();
            Callback::new(move |value| deliver(&inbox, |inbox| change(inbox, value)))
        };
        let output =
            callback(|inbox, frame| inbox.pictures.push_back(Picture(frame.unchecked_into())));
        let error = callback(|inbox, error| {
            inbox.fault.get_or_insert(message(&error));
            inbox.finished = true;
        });
        let dequeue = callback(|_, _| {});
        let callbacks = object(&[("output", output.as_ref()), ("error", error.as_ref())]);
        let decoder = VideoDecoder::new(&callbacks).map_err(|_| Error::NoDecoder)?;
        decoder.configure(&config).map_err(|_| unsupported())?;
        decoder.set_on_dequeue(Some(dequeue.as_ref().unchecked_ref()));
        let _callbacks = [output, error, dequeue];
        Ok(Self { video, decoder, inbox, has_key_frame: false, is_flushing: false, _callbacks })
    }

    /// In the order shown. `None` at the end, or where [`Self::fault`] says why.
    pub async fn next(&mut self) -> Option<Picture> {
        poll_fn(|context| {
            let mut inbox = self.inbox.borrow_mut();
            if inbox.finished || !inbox.pictures.is_empty() {
                return Poll::Ready(inbox.pictures.pop_front());
            }
            inbox.waker = Some(context.waker().clone());
            drop(inbox);
            self.feed();
            Poll::Pending
        })
        .await
    }

    fn feed(&mut self) {
        // A browser may take chunks off its queue at once, so their number is bounded here too.
        for _ in self.decoder.queue_size()..CHUNKS_AHEAD {
            if self.is_flushing {
                return;
            }
            let fed =
                self.next_chunk().and_then(|chunk| chunk.map(|it| self.decode(&it)).transpose());
            if fed != Ok(Some(())) {
                deliver(&self.inbox, |inbox| inbox.fault = inbox.fault.take().or(fed.err()));
                self.flush();
            }
        }
    }

    /// Decoding can start only at a key frame.
    fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        while let Some(chunk) = self.video.next_chunk()? {
            self.has_key_frame |= chunk.is_key;
            if self.has_key_frame && !chunk.data.is_empty() {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    fn decode(&self, chunk: &Chunk) -> Result<(), String> {
        let fields = object(&[
            ("type", &if chunk.is_key { "key" } else { "delta" }.into()),
            ("timestamp", &chunk.micros.round().into()),
            ("data", &Uint8Array::from(&chunk.data[..])),
        ]);
        let decoded = EncodedVideoChunk::new(&fields).and_then(|chunk| self.decoder.decode(&chunk));
        decoded.map_err(|error| message(&error))
    }

    fn flush(&mut self) {
        self.is_flushing = true;
        let (flushed, inbox) = (JsFuture::from(self.decoder.flush()), self.inbox.clone());
        spawn_local(async move {
            let fault = flushed.await.err().map(|error| message(&error));
            deliver(&inbox, |inbox| {
                inbox.fault = inbox.fault.take().or(fault);
                inbox.finished = true;
            });
        });
    }

    pub fn fault(&self) -> Option<String> {
        self.inbox.borrow().fault.clone()
    }

    pub fn progress(&self) -> f64 {
        self.video.progress()
    }

    /// In microseconds, where the file says.
    pub fn end(&self) -> Option<f64> {
        self.video.end
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.decoder.set_on_dequeue(None);
        // After a fault it is closed already.
        let _ = self.decoder.close();
    }
}
