use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    // The program embeds the UI. `npm start` and `npm test` build it first, but `cargo install` has a bare checkout.
    if !Path::new("ui/dist/index.html").exists() {
        if !Path::new("node_modules/vite").exists() {
            npm(&["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        }
        npm(&["exec", "--no", "--", "vite", "build", "ui", "--logLevel", "warn"])?;
    }
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*.json");
    Ok(tauri_build::try_build(attributes)?)
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    // Cargo reads this script's stdout for instructions.
    let status =
        Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(arguments).stdout(std::io::stderr()).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("Tiller's UI was not built: `npm {}` ended with {status}.", arguments.join(" "))),
        Err(error) => Err(format!("Building Tiller's UI needs Node.js 20.19 or later, with npm: {error}.")),
    }
}
