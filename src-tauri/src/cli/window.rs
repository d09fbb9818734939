//! Hands over to the window, which is a program of its own.

use std::process::{Command, ExitCode};

use tiller_core::{Error, Host, Result, installed_program};

pub fn open(host: Option<Host>, folder: Option<String>) -> Result<ExitCode> {
    if let Some(name) = folder.as_ref().filter(|name| host.is_none() && is_unknown_word(name)) {
        return Err(Error::Usage(format!(
            "\"{name}\" is no folder and no command. `tiller --help` lists the commands."
        )));
    }
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    if cfg!(target_os = "linux") && !has_display {
        return Err(Error::Usage(
            "There is no display for the window. `tiller --help` lists what works without one.".into(),
        ));
    }
    let program = installed_program("tiller-window")?;
    let mut window = Command::new(&program);
    window.args(host.map(|host| format!("--host={host}"))).arg("--").args(folder);
    // The desktop knows the window by this name.
    #[cfg(unix)]
    let error =
        std::os::unix::process::CommandExt::exec(std::os::unix::process::CommandExt::arg0(&mut window, "tiller"));
    #[cfg(not(unix))]
    let Err(error) = window.spawn() else { return Ok(ExitCode::SUCCESS) };
    Err(Error::Failed(format!(
        "The window's program, {}, cannot be started: {error}. Without it, use `tiller web on` and a browser.",
        program.display()
    )))
}

fn is_unknown_word(name: &str) -> bool {
    name.chars().all(char::is_alphabetic) && !std::path::Path::new(name).exists()
}
