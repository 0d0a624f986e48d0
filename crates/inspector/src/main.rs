//! The inspector. It draws what its worker computed.

mod app;
mod browser;
mod model;
mod store;
mod view;

fn main() {
    yew::Renderer::<app::App>::new().render();
}
