//! Keeps typed text and credentials out of sessions, for the recorders, the importers and the
//! live screen alike.
//!
//! Structured values are cut down to named fields. Free text, such as a label or an error, goes
//! through [`Secrets`]. Each rule marks what to hide in the original text, so that one rule's
//! cut never leaves half of what another would have found.

mod addresses;
pub(crate) mod fields;
mod hidden;
mod keys;
mod secrets;
mod spelling;
mod tokens;
mod typed;

pub(crate) use self::addresses::bare_address;
pub use self::secrets::Secrets;
