//! The core's bindings for the npm package.
