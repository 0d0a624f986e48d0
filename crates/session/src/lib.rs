//! Reads, writes and imports recorded sessions.
