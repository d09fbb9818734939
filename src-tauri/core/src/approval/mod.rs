//! Answers "may this go ahead?" for every request, whoever sends it. Nothing here does I/O.

mod action;
mod confinement;
mod decide;
mod grants;
mod patterns;
mod protected;
mod rules;
mod stance;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

pub(crate) use action::{Action, Doer, Named, Place, Request, Run};
pub(crate) use confinement::Confinement;
pub(crate) use decide::{Ask, Permit, Policy, Ruling, decide};
pub(crate) use grants::Grants;
pub(crate) use patterns::{checked_rule, listed_rule, suggest_rule, system_path, within_project};
pub(crate) use protected::{Protected, protected_names};
pub(crate) use rules::Rules;
pub(crate) use stance::Stance;
