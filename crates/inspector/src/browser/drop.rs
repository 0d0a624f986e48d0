//! The files that a user dropped or picked, with the paths that they had.

use js_sys::{Array, Promise, Reflect};
use stillframe_messages::{InputFile, Place};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
};

fn input(path: &str, file: File) -> InputFile {
    let path = path.trim_start_matches('/').to_owned();
    InputFile {
        path,
        size: file.size(),
        modified: Some(file.last_modified()),
        place: Place::Blob(file.into()),
    }
}

pub fn picked(list: &FileList) -> Vec<InputFile> {
    let files = (0..list.length()).filter_map(|index| list.get(index));
    let in_folder =
        |file: &File| Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string();
    files
        .map(|file| {
            let path = in_folder(&file).filter(|path| !path.is_empty());
            input(&path.unwrap_or_else(|| file.name()), file)
        })
        .collect()
}

/// Reads `transfer` before it returns, as the browser empties it after the event.
pub fn dropped(
    transfer: &DataTransfer,
) -> impl Future<Output = Result<Vec<InputFile>, JsValue>> + use<> {
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    let items = transfer.items();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => entries.push(folder),
            None => files.extend(item.get_as_file().ok().flatten().map(|f| input(&f.name(), f))),
        }
    }
    async move {
        while let Some(entry) = entries.pop() {
            if entry.is_directory() {
                entries.extend(children(entry.unchecked_ref()).await?);
            } else {
                let file = Promise::new(&mut |resolve, reject| {
                    let entry: &FileSystemFileEntry = entry.unchecked_ref();
                    entry.file_with_callback_and_callback(&resolve, &reject);
                });
                files.push(input(&entry.full_path(), JsFuture::from(file).await?.unchecked_into()));
            }
        }
        Ok(files)
    }
}

async fn children(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let (reader, mut all) = (folder.create_reader(), Vec::new());
    // Each call gives only the next hundred or so.
    loop {
        let batch = Promise::new(&mut |resolve, reject| {
            let _ = reader.read_entries_with_callback_and_callback(&resolve, &reject);
        });
        let batch: Array = JsFuture::from(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(all);
        }
        all.extend(batch.iter().map(JsCast::unchecked_into));
    }
}
