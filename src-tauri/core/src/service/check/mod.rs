//! A project's check, whose result belongs to the very content that it ran on.

mod checks;
mod rounds;
mod run;

pub use checks::{CheckNarration, CheckStatus};
pub(crate) use checks::{CheckSettings, Checks};
pub(super) use rounds::Rounds;
pub(super) use run::CheckRuns;
pub use run::{CheckOutcome, CheckResult};
