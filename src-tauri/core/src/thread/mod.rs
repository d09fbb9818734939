//! One task for each live thread owns its state. The files here each add one concern to that [`task::Task`].

mod commands;
mod decisions;
mod digest;
mod elicitation;
mod file_search;
mod files;
mod images;
mod journal;
mod listing;
mod live;
mod lock;
mod opening;
mod options;
mod own_sessions;
mod permission;
mod prompt;
mod queue;
mod reconnect;
mod replay;
mod session;
mod sign_in;
mod summary;
mod task;
mod terminals;
mod turn;
mod updates;
mod view;

pub(crate) use live::LiveThreads;
pub use queue::check_prompt;
pub use summary::*;
pub use view::*;
