//! A model of TestDriver's element cache, and the reasons not to trust a hit.
