//! What a recording may hold. Anything larger is refused before it can exhaust time or memory.

const MIB: u64 = 1 << 20;

/// One encoded image.
pub const IMAGE_BYTES: u64 = 128 * MIB;
/// One line of `session.jsonl`.
pub const LINE_BYTES: u64 = 4 * MIB;
/// The whole of `session.jsonl`.
pub const SESSION_BYTES: u64 = 256 * MIB;
/// Lines of a session, or useful events of a trace.
pub const RECORDS: usize = 2_000_000;
/// One event of a trace.
pub const EVENT_BYTES: u64 = 64 * MIB;
/// One trace, or one file of a zip, once unpacked.
pub const UNPACKED_BYTES: u64 = 4096 * MIB;
/// What must be held in memory: a Chrome trace's screenshots, or a compressed zip in a zip.
pub const HELD_BYTES: u64 = 512 * MIB;
/// How many times its packed size something may be, once it is past [`UNCHECKED_BYTES`].
pub const PACKING_RATIO: u64 = 200;
pub const UNCHECKED_BYTES: u64 = 32 * MIB;
/// Files in one zip.
pub const ZIP_ENTRIES: usize = 1_000_000;
/// Zips inside zips.
pub const ZIP_DEPTH: usize = 3;
/// A week, in milliseconds.
pub const DURATION_MS: f64 = 7.0 * 24.0 * 3_600_000.0;

pub(crate) fn in_mib(bytes: u64) -> String {
    format!("{} MiB", bytes / MIB)
}

/// Says why so much may not be unpacked from so little.
pub(crate) fn check_unpacked(packed: u64, unpacked: u64) -> std::io::Result<()> {
    let limit = if unpacked > UNPACKED_BYTES {
        in_mib(UNPACKED_BYTES)
    } else if unpacked > UNCHECKED_BYTES.max(packed.saturating_mul(PACKING_RATIO)) {
        format!("{PACKING_RATIO} times its packed size")
    } else {
        return Ok(());
    };
    Err(std::io::Error::other(format!("it unpacks to more than the limit of {limit}")))
}
