//! The tools that a model can call.

mod arguments;
mod card;
mod client_file;
mod failure;
mod files;
mod finding;
pub mod lent;
mod recall;
mod shell;
mod specs;
mod toolbox;

pub(crate) use self::card::card;
pub(crate) use self::failure::Failure;
pub(crate) use self::toolbox::{Ran, Toolbox};
