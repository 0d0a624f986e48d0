use std::{
    cell::RefCell,
    collections::HashMap,
    io::{self, Cursor},
    rc::Rc,
};

use super::{Files, Reader, not_found};
use crate::content_name;

/// Files held in memory. More can be added while a session reads from them.
#[derive(Default)]
pub struct Memory {
    files: RefCell<HashMap<String, Rc<[u8]>>>,
}

impl Memory {
    pub fn insert(&self, path: &str, bytes: &[u8]) {
        self.files.borrow_mut().insert(path.into(), bytes.into());
    }

    /// Stores an encoded image once, and gives the path for its record.
    pub fn add_image(&self, bytes: &[u8]) -> String {
        let path = content_name(bytes);
        if !self.contains(&path) {
            self.insert(&path, bytes);
        }
        path
    }
}

impl Files for Memory {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.files.borrow().keys().cloned().collect())
    }

    fn contains(&self, path: &str) -> bool {
        self.files.borrow().contains_key(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        let bytes = self.files.borrow().get(path).cloned().ok_or_else(not_found)?;
        Ok(Box::new(Cursor::new(bytes)))
    }
}
