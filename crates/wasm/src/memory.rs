//! What passing runs have taught of one test.

use std::sync::Arc;

use stillframe_core::{
    memory,
    step::test_name,
    timeline::{Test, Timeline},
};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Memory(pub(crate) Arc<memory::Memory>);

#[wasm_bindgen]
impl Memory {
    /// From its file's text.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str) -> Result<Self, JsError> {
        Ok(Self(Arc::new(memory::Memory::from_text(text)?)))
    }
}

/// The name of the file for a session with this name, test and page.
#[wasm_bindgen(js_name = memoryFile)]
pub fn memory_file(name: String, file: Option<String>, test: Option<String>, page: u32) -> String {
    let test = file.zip(test).map(|(file, name)| Test { file, name });
    memory::file_name(&test_name(&Timeline { name, test, ..Timeline::default() }), page)
}
