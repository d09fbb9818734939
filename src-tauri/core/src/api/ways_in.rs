use crate::service::{Pairing, ServiceStatus, WebSettings, WebStatus};

commands! {
    process.service_status() -> ServiceStatus;
    /// Interrupts every turn. The connection closes when the service is gone.
    process.service_stop() -> ();

    web.web_status() -> WebStatus;
    /// Lets browsers in, and makes a link that pairs one. Without `settings`, the last ones hold.
    web.web_on(settings: Option<WebSettings>) -> Pairing;
    /// Devices stay paired, for when it is on again.
    web.web_off() -> ();
    /// Its connections end at once.
    devices.web_revoke(id: String) -> ();
}
