//! `tiller`: the command line, and the service that it starts. It loads none of the webview's libraries.

mod cli;
mod notification;
mod notifier;

use std::process::ExitCode;

use tiller_core::WebFile;

/// A debug build reads the files from the checkout.
#[derive(rust_embed::Embed)]
#[folder = "ui/dist"]
struct Ui;

fn main() -> ExitCode {
    tiller_core::run_helper()
        .or_else(|| tiller_core::run_service(web_file))
        .or_else(notifier::run)
        .unwrap_or_else(cli::run)
}

fn web_file(path: &str) -> Option<WebFile> {
    Ui::get(path).map(|file| WebFile { media_type: file.metadata.mimetype().into(), content: file.data })
}
