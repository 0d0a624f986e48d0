//! Files that tools leave beside recordings, and that are none.

use crate::files::split;

/// What macOS adds to zips and copies, and the drafts of a `convert` or a report that was killed.
pub fn is_litter(path: &str) -> bool {
    let name = split(path).1;
    let is_draft = |part: &str| {
        part.strip_prefix(".tmp")
            .is_some_and(|it| it.len() == 6 && it.bytes().all(|c| c.is_ascii_alphanumeric()))
    };
    name.starts_with("._")
        || name == ".DS_Store"
        || path.split('/').any(|part| part == "__MACOSX" || is_draft(part))
}

/// What Playwright saves of a comparison or a failure, or what its HTML report holds.
pub fn is_test_attachment(path: &str) -> bool {
    let (folder, name) = split(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_hash = stem.len() == 40 && stem.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_hash
        || split(folder).1 == "attachments"
        || folder.ends_with("-snapshots")
        || ["-expected", "-actual", "-diff", "-previous"].iter().any(|end| stem.ends_with(end))
        || ["test-failed-", "test-finished-"].iter().any(|start| stem.starts_with(start))
}
