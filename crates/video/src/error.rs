/// The text says what to do. The caller adds the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the video is damaged or cut off ({0}). Use a whole copy, or record it again.")]
    Damaged(String),
    #[error("the file holds no video frames. Give an MP4 or WebM recording of a screen.")]
    NoFrames,
    #[error(
        "this browser cannot decode {0} video. Try another browser, or convert it with \
         `ffmpeg -i IN OUT.webm`."
    )]
    Codec(String),
    #[error(
        "this browser offers no video decoder (WebCodecs) here. Use a current browser, on \
         localhost or over HTTPS."
    )]
    NoDecoder,
    #[error("reading the video was cancelled")]
    Cancelled,
}
