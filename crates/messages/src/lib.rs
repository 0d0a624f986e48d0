//! What the inspector and its worker say to each other.
