//! The benchmarks' baseline: a Tauri window of Tiller's size and build, with one line of text.
//! With `--text-box` it also has a box to type in.

use tauri::{WebviewUrl, WebviewWindowBuilder, http};

fn main() -> tauri::Result<()> {
    let text_box =
        if std::env::args().any(|it| it == "--text-box") { "<textarea cols=120 autofocus></textarea>" } else { "" };
    let page = move |_: tauri::UriSchemeContext<'_, _>, _| {
        http::Response::new(format!("<!doctype html><h1>Empty</h1>{text_box}").into_bytes())
    };
    let open = |app: &mut tauri::App| {
        let url = WebviewUrl::CustomProtocol("empty://localhost/index.html".parse()?);
        WebviewWindowBuilder::new(app, "main", url).title("Empty").inner_size(1180.0, 800.0).build()?;
        Ok(())
    };
    tauri::Builder::default().register_uri_scheme_protocol("empty", page).setup(open).run(tauri::generate_context!())
}
