//! How far a rule that denies reading holds for an agent. Most agents read files themselves, and Tiller never hears of it.

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ReadReach {
    /// It reads and searches through Tiller, and asks before every command.
    Full,
    /// Some of its reads go through Tiller.
    Partial,
    /// It reads files itself.
    None,
    /// Tiller does not know how it reads.
    Unknown,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentReadReach {
    /// The dropdown value. Null for the built-in agent, which runs every native model.
    pub model: Option<String>,
    pub title: String,
    pub reach: ReadReach,
    /// Says how far the rule holds, in a sentence for the user.
    pub detail: String,
}

impl AgentReadReach {
    pub(super) fn local(model: Option<String>, title: String, reach: ReadReach) -> Self {
        let detail = match reach {
            ReadReach::Full => "Holds for its file tools, and for a command that names the file.",
            ReadReach::Partial => {
                "Holds for its read tool. It searches, and runs commands such as cat, without asking."
            }
            ReadReach::None => "Does not hold: it reads files itself, without asking.",
            ReadReach::Unknown => "Holds only where it asks Tiller to read. Most agents read files themselves.",
        };
        Self { model, title, reach, detail: detail.into() }
    }

    pub(super) fn remote(model: String, title: String) -> Self {
        let detail = "Holds for what it reads through Tiller, and not for the files where it runs.";
        Self { model: Some(model), title, reach: ReadReach::Partial, detail: detail.into() }
    }
}
