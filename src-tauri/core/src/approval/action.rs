//! All that a request would make happen, with its paths already followed.

use std::sync::Arc;

use tiller_rules::{CommandLine, Usage};

use crate::model::Target;

/// A request that does several things has an action for each.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Request {
    pub doer: Doer,
    pub actions: Vec<Action>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Doer {
    /// The agent asks for leave to do it itself.
    Agent,
    Tiller,
    /// Tiller, for an agent on another machine.
    TillerForRemote,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Action {
    Read(Place),
    /// `text` is `None` where the result is not known: a deletion, a move, or a diff that fits nowhere.
    Write {
        place: Place,
        text: Option<Arc<str>>,
    },
    Run(Box<Run>),
    /// Any other tool, with the files among its arguments.
    UseTool(Vec<Named>),
    /// The user fills in a form, or opens a page.
    Inform,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Place {
    Here(Target),
    /// It may lead anywhere.
    Unfollowable,
    /// The agent names no path, or one on another machine.
    Unnamed,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Run {
    /// As the card shows it, with the variables that it sets.
    pub line: String,
    pub parsed: CommandLine,
    /// The script, if the line does nothing but hand one to the system's shell.
    pub script: Option<String>,
    pub folder: Place,
    /// It starts outside the project, or changes to a folder there.
    pub leaves_project: bool,
    pub named: Vec<Named>,
    /// It names more files than were looked at.
    pub names_more: bool,
    /// The agent sent a summary, or no command at all.
    pub is_partial: bool,
}

/// A file that a command or a tool may touch.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Named {
    pub target: Target,
    pub is_folder: bool,
    pub usage: Usage,
}

impl Request {
    pub fn of(doer: Doer, action: Action) -> Self {
        Self { doer, actions: vec![action] }
    }
}

impl Action {
    pub fn read(target: &Target) -> Self {
        Self::Read(Place::Here(target.clone()))
    }

    pub fn write(target: &Target, text: &str) -> Self {
        Self::Write { place: Place::Here(target.clone()), text: Some(text.into()) }
    }

    pub(super) fn named(&self) -> &[Named] {
        match self {
            Self::Run(run) => &run.named,
            Self::UseTool(named) => named,
            Self::Read(_) | Self::Write { .. } | Self::Inform => &[],
        }
    }
}

impl Place {
    pub fn target(&self) -> Option<&Target> {
        if let Self::Here(target) = self { Some(target) } else { None }
    }

    /// The path within the project, which is what rules match.
    pub(super) fn in_project(&self) -> Option<&str> {
        self.target().filter(|target| !target.outside).map(|target| target.shown.as_str())
    }
}

impl Run {
    /// A line of which nothing is known but its text.
    pub fn new(line: String) -> Self {
        Self {
            parsed: CommandLine::parse(&line),
            script: None,
            folder: Place::Unnamed,
            leaves_project: false,
            named: Vec::new(),
            names_more: false,
            is_partial: false,
            line,
        }
    }
}
