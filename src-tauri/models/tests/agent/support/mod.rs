mod client;
mod stand_in;
mod wire;

pub use client::{Bench, KEY};
pub use stand_in::{Response, StandIn};
pub use wire::Says;
