//! The parts of a text that are to be hidden, and the text without them.

use std::ops::Range;

/// What is shown in a part's place. Where parts overlap, the least of these is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StandIn {
    /// Each typed text has its own number, so that labels which differed still do.
    Typed(usize),
    Secret,
    Nothing,
}

pub type Hidden = (Range<usize>, StandIn);

pub fn apply(text: &str, mut parts: Vec<Hidden>) -> String {
    parts.sort_by_key(|(range, stand_in)| (range.start, usize::MAX - range.end, *stand_in));
    let mut joined: Vec<Hidden> = Vec::new();
    for (range, stand_in) in parts {
        match joined.last_mut() {
            Some((last, _)) if range.end <= last.end => {}
            Some((last, shown)) if range.start < last.end => {
                (last.end, *shown) = (range.end, stand_in.min(*shown));
            }
            _ => joined.push((range, stand_in)),
        }
    }
    let (mut shown, mut at) = (String::new(), 0);
    for (range, stand_in) in joined {
        shown += &text[at..range.start];
        match stand_in {
            StandIn::Typed(number) => shown += &format!("[typed {number}]"),
            StandIn::Secret => shown += "[secret]",
            StandIn::Nothing => {}
        }
        at = range.end;
    }
    shown + &text[at..]
}
