//! A track's codec, as WebCodecs spells it.

use super::boxes::{MALFORMED, all, find};
use crate::{Error, demux::video::damaged};

/// The bytes of a picture's description that come before its boxes.
const FIXED_BYTES: usize = 78;

/// With the codec's own header, where it needs one.
pub fn read(tables: &[u8]) -> Result<(String, Option<Vec<u8>>), Error> {
    let described = find(tables, "stsd").and_then(|it| all(it.get(8..)?).next());
    let (name, description) = described.ok_or_else(|| damaged(MALFORMED))?;
    let name = name.escape_ascii().to_string();
    let header = |name| find(description.get(FIXED_BYTES..)?, name);
    let known = match &*name {
        "avc1" | "avc3" => header("avcC").and_then(|it| Some((avc(&name, it)?, Some(it.into())))),
        "hvc1" | "hev1" => header("hvcC").and_then(|it| Some((hevc(&name, it)?, Some(it.into())))),
        "vp08" => Some(("vp8".into(), None)),
        "vp09" => header("vpcC").and_then(vp9).map(|codec| (codec, None)),
        "av01" => header("av1C").and_then(av1).map(|codec| (codec, None)),
        _ => return Err(Error::Codec(name)),
    };
    known.ok_or_else(|| damaged(MALFORMED))
}

fn avc(name: &str, header: &[u8]) -> Option<String> {
    let [_, profile, constraints, level] = header.first_chunk()?;
    Some(format!("{name}.{profile:02X}{constraints:02X}{level:02X}"))
}

fn hevc(name: &str, header: &[u8]) -> Option<String> {
    let &[_, profile, a, b, c, d, ref constraints @ .., level] = header.first_chunk::<13>()?;
    let space = ["", "A", "B", "C"][usize::from(profile >> 6)];
    let tier = if profile & 0x20 == 0 { 'L' } else { 'H' };
    let compatible = u32::from_be_bytes([a, b, c, d]).reverse_bits();
    let used = constraints.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let constraints: String = constraints[..used].iter().map(|byte| format!(".{byte:X}")).collect();
    Some(format!("{name}.{space}{}.{compatible:X}.{tier}{level}{constraints}", profile & 0x1f))
}

fn vp9(header: &[u8]) -> Option<String> {
    let [_, _, _, _, profile, level, depth] = header.first_chunk()?;
    Some(format!("vp09.{profile:02}.{level:02}.{:02}", depth >> 4))
}

fn av1(header: &[u8]) -> Option<String> {
    let [_, profile_and_level, traits] = header.first_chunk()?;
    let tier = if traits & 0x80 == 0 { 'M' } else { 'H' };
    let depth = [8, 8, 10, 12][usize::from(traits >> 5 & 3)];
    Some(format!(
        "av01.{}.{:02}{tier}.{depth:02}",
        profile_and_level >> 5,
        profile_and_level & 0x1f
    ))
}
