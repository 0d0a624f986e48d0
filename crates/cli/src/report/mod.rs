//! The reports that `check` writes.
