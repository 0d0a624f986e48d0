//! Images, and the kernels that compare, shrink and search them.

mod image;

pub use self::image::Image;
