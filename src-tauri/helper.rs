//! Tiller's helper jobs in a program of their own. `tiller` can do them too, but loads the webview's libraries first,
//! which costs each agent and each command a tenth of a second.

use std::process::ExitCode;

fn main() -> ExitCode {
    tiller_core::run_helper().unwrap_or_else(|| {
        eprintln!("Tiller starts this program by itself. Run `tiller` instead.");
        ExitCode::from(2)
    })
}
