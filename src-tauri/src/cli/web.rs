//! `tiller web`: the browser's way in, and the devices that are paired.

use std::io::IsTerminal;
use std::process::ExitCode;

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde_json::json;
use tiller_core::{Error, Pairing, Result, WebSettings, WebStatus};

use super::client::Client;
use super::output::{print, print_json, print_table, say, say_in_colour};
use super::threads::age;

/// A camera needs dark on light, whatever the terminal's theme.
const BLACK_ON_WHITE: &str = "38;5;16;48;5;231";

#[derive(clap::Args)]
pub struct Web {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Serve Tiller's page, and print a link that pairs one browser
    #[command(after_help = "With none of these flags, the last ones hold. Whoever is paired can run commands as you.")]
    On {
        /// HOST:PORT, or a port on loopback. Beyond loopback it needs --cert [default: 127.0.0.1:7421]
        #[arg(long, value_name = "ADDR")]
        listen: Option<String>,
        /// The address that browsers open, if that is a proxy's or the certificate's, such as https://desk.example
        #[arg(long)]
        url: Option<String>,
        /// A certificate chain in PEM form, with which Tiller serves HTTPS itself
        #[arg(long, value_name = "FILE", requires = "key")]
        cert: Option<String>,
        /// The certificate's private key
        #[arg(long, value_name = "FILE", requires = "cert")]
        key: Option<String>,
    },
    /// List the paired devices
    Devices,
    /// Unpair a device, and end its connections
    Revoke {
        /// The device, as `tiller web devices` lists it
        id: String,
    },
    /// Stop serving the page. Devices stay paired
    Off,
}

impl Web {
    pub async fn execute(self, client: &Client) -> Result<ExitCode> {
        match self.action {
            Action::On { listen, url, cert, key } => {
                let file = |path: Option<String>| path.map(|path| client.file(&path)).transpose();
                let given = WebSettings { listen, url, certificate: file(cert)?, key: file(key)? };
                let settings = Some(given).filter(|given| *given != WebSettings::default());
                show_pairing(client.call("web_on", json!({ "settings": settings })).await?, self.json)?;
            }
            Action::Devices => show_devices(client.call("web_status", json!({})).await?, self.json)?,
            Action::Revoke { id } => client.call("web_revoke", json!({ "id": id })).await?,
            Action::Off => client.call("web_off", json!({})).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show_pairing(Pairing { link, expires_at, .. }: Pairing, json: bool) -> Result<()> {
    if json {
        return print_json(&json!({ "link": link, "expiresAt": expires_at }));
    }
    let code = QrCode::new(&link).map_err(|error| Error::Failed(format!("The QR code was not made: {error}.")))?;
    for row in code.render::<Dense1x2>().build().lines() {
        if std::io::stderr().is_terminal() { say_in_colour(row, BLACK_ON_WHITE) } else { say(row) }
    }
    print(&format!("{link}\n"))?;
    say("This link pairs one browser, within 10 minutes. Whoever is paired can run commands as you.");
    if link.starts_with("http:") {
        say("It works on the service's machine alone. For a phone, see --url and --cert in `tiller web on --help`.");
    }
    Ok(())
}

fn show_devices(WebStatus { url, problem, devices, .. }: WebStatus, json: bool) -> Result<()> {
    if json {
        return print_json(&devices);
    }
    let has_none = devices.is_empty();
    print_table(&devices.into_iter().map(|it| [it.id, age(it.seen_at), it.name]).collect::<Vec<_>>())?;
    say(&match (url, problem) {
        (_, Some(problem)) => format!("tiller: {problem}"),
        (None, _) => "Browsers cannot connect now. `tiller web on` lets them.".into(),
        (Some(_), _) if has_none => "No device is paired. `tiller web on` makes a link.".into(),
        (Some(url), _) => format!("Paired devices can connect at {url}"),
    });
    Ok(())
}
