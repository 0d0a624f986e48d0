//! Turns MP4 and WebM videos into sessions, through the browser's decoder.
//!
//! [`import`] runs in a page or a worker. It holds a few frames at a time, whatever the length.

mod bindings;
mod decoder;
pub mod demux;
mod distinct;
mod error;

use stillframe_core::{geometry::Size, timeline::Resize};
use stillframe_session::{
    Reader, Record, content_name,
    record::{Frame, Header},
};

pub use self::error::Error;
use self::{decoder::Decoder, distinct::Distinct};

/// The parts of a session, in the order in which to store them.
pub enum Event<'a> {
    /// A JPEG, and the path by which the next record names it.
    Image {
        path: &'a str,
        bytes: &'a [u8],
    },
    Record(Record),
    /// From 0 to 1, once for each frame of the video.
    Progress(f64),
}

/// Gives `take` a session with each frame that differs from the one before. It cancels by
/// returning false.
pub async fn import(
    name: &str,
    reader: Reader,
    take: &mut dyn FnMut(Event) -> bool,
) -> Result<(), Error> {
    let mut give = |event: Event| if take(event) { Ok(()) } else { Err(Error::Cancelled) };
    let mut decoder = Decoder::new(demux::open(reader)?).await?;
    let mut distinct = Distinct::new()?;
    let mut screen: Option<Size> = None;
    let mut start = None;
    let (mut t, mut spacing) = (0.0, 0.0);
    while let Some(picture) = decoder.next().await {
        let now = (picture.timestamp() - *start.get_or_insert(picture.timestamp())) / 1000.0;
        (t, spacing) = (now, f64::min(now - t, LONGEST_SPACING_MS));
        if let Some(bytes) = distinct.encode(&picture).await? {
            let resolution = picture.size();
            match screen.replace(resolution) {
                None => {
                    let header = Header::new(name, "", resolution);
                    let header = Header { producer: Some("Video".into()), ..header };
                    give(Event::Record(Record::Session(Box::new(header))))?;
                    give(Event::Record(Record::warning(0.0, LIMITS)))?;
                }
                Some(old) if old == resolution => {}
                Some(_) => give(Event::Record(Record::Resize(Resize { t, resolution })))?,
            }
            let image = content_name(&bytes);
            give(Event::Image { path: &image, bytes: &bytes })?;
            give(Event::Record(Record::Frame(Frame {
                t,
                image,
                lossy: true,
                ..Frame::default()
            })))?;
        }
        give(Event::Progress(decoder.progress()))?;
    }
    match (screen, decoder.fault()) {
        (None, fault) => return Err(fault.map_or(Error::NoFrames, Error::Damaged)),
        (Some(_), Some(fault)) => {
            let message = format!(
                "The video is damaged or cut off here ({fault}). This is what precedes it."
            );
            give(Event::Record(Record::warning(t, message)))?;
        }
        (Some(_), None) => {
            t = decoder
                .end()
                .map_or(t + spacing, |end| t.max((end - start.unwrap_or(0.0)) / 1000.0))
        }
    }
    give(Event::Record(Record::end(t)))
}

/// Where the file does not say, the last picture lasts as long as the one before, up to this.
const LONGEST_SPACING_MS: f64 = 200.0;

const LIMITS: &str = "A video shows no input and no traffic, and its compression hides small or \
                      faint changes.";
