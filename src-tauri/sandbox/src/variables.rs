//! How a plan and a program's variables reach the process that starts the sandbox.
//!
//! That process is outside, so it must not have the variables themselves: `LD_PRELOAD` would run a file there.

use std::ffi::OsString;

use crate::Environment;
use crate::plan::Plan;

pub(crate) const PLAN: &str = "TILLER_SANDBOX_PLAN";
pub(crate) const INSIDE: &str = "TILLER_INSIDE_";

/// They lead to sockets, which cannot be reached.
const WAYS_OUT: [&str; 7] = [
    "SSH_AUTH_SOCK",
    "GPG_AGENT_INFO",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "DOCKER_HOST",
    "XDG_RUNTIME_DIR",
];

impl Plan {
    /// The environment for Tiller's supervisor, with which it starts its program inside, with `environment`.
    pub fn wrap(&self, mut environment: Environment) -> std::io::Result<Environment> {
        environment.retain(|name, _| !WAYS_OUT.iter().any(|way| name == way));
        environment.extend(self.variables.iter().map(|(name, path)| (name.into(), path.into())));
        environment.insert("TILLER_SANDBOX".into(), "1".into());
        let wrapped =
            environment.into_iter().map(|(name, value)| (OsString::from_iter([INSIDE.as_ref(), &*name]), value));
        Ok(wrapped.chain([(PLAN.into(), serde_json::to_string(self)?.into())]).collect())
    }
}
