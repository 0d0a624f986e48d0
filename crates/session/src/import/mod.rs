//! One module for each foreign format.

pub mod chrome {
    pub fn import(
        _: &dyn crate::Files,
        path: &str,
        _: &str,
    ) -> Result<crate::Session, crate::Error> {
        Err(crate::Error::refused(path, "Chrome traces cannot be read yet", ""))
    }
}
pub mod playwright {
    pub fn import(
        _: &std::rc::Rc<dyn crate::Files>,
        _: &[String],
        file: &str,
        _: &str,
        _: Option<usize>,
    ) -> Result<crate::Session, crate::Error> {
        Err(crate::Error::refused(file, "Playwright traces cannot be read yet", ""))
    }
}
pub mod screenshots {
    pub fn import(
        _: &std::rc::Rc<dyn crate::Files>,
        _: &[String],
        file: &str,
        _: &str,
    ) -> Result<crate::Session, crate::Error> {
        Err(crate::Error::refused(file, "screenshots cannot be read yet", ""))
    }
}
