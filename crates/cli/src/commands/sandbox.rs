use anyhow::Result;
use stillframe_core::geometry::Size;

use super::Exit;
use crate::{
    sandbox::find_chromium,
    server::{self, Content, Sandbox},
};

/// TestDriver's own.
pub const DEFAULT_RESOLUTION: Size = Size::new(1366, 768);

#[derive(clap::Args)]
pub struct Args {
    /// The page to open: an address or an HTML file [default: the demo app]
    url: Option<String>,
    /// The size of the screen
    #[arg(long, value_name = "WxH", default_value_t = DEFAULT_RESOLUTION, value_parser = parse_resolution)]
    resolution: Size,
    #[command(flatten)]
    server: server::Options,
}

pub fn run(Args { url, resolution, server }: Args) -> Result<Exit> {
    let sandbox =
        Sandbox { chromium: find_chromium()?, url: url.as_deref().map(address_of), resolution };
    server::run(server, Content { sandbox: Some(sandbox), ..Content::default() })?;
    Ok(Exit::Fine)
}

fn address_of(page: &str) -> String {
    if let Some(file) = std::path::absolute(page).ok().filter(|path| path.is_file()) {
        let path =
            file.to_string_lossy().replace('%', "%25").replace('#', "%23").replace('?', "%3F");
        return format!("file://{path}");
    }
    // Without a scheme, the host of `localhost:3000` would be read as one.
    let has_scheme =
        page.contains("://") || page.starts_with("data:") || page.starts_with("about:");
    if has_scheme { page.into() } else { format!("http://{page}") }
}

fn parse_resolution(text: &str) -> Result<Size, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (64..=4096).contains(side));
    let size = text
        .split_once('x')
        .and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)));
    size.ok_or_else(|| "write it like 1920x1080, with each side from 64 to 4096".into())
}
