use std::time::Duration;

pub(super) const TIME_TO_CONNECT: Duration = Duration::from_secs(15);
/// How long a goodbye may hold up a quit.
pub(super) const TIME_TO_CLOSE: Duration = Duration::from_secs(1);
pub(super) const FRAMES_AHEAD: usize = 64;
