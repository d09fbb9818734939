//! The benchmarks' baseline: a Tauri window of Tiller's size and build, with one line of text.

use tauri::{WebviewUrl, WebviewWindowBuilder, http};

fn main() -> tauri::Result<()> {
    let page = |_: tauri::UriSchemeContext<'_, _>, _| http::Response::new(b"<!doctype html><h1>Empty</h1>".to_vec());
    let open = |app: &mut tauri::App| {
        let url = WebviewUrl::CustomProtocol("empty://localhost/index.html".parse()?);
        WebviewWindowBuilder::new(app, "main", url).title("Empty").inner_size(1180.0, 800.0).build()?;
        Ok(())
    };
    tauri::Builder::default().register_uri_scheme_protocol("empty", page).setup(open).run(tauri::generate_context!())
}
