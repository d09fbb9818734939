//! What Tiller knows about particular agents. It is all data, so that no code branches on a name.

use std::path::Path;

use tiller_sandbox::StateFolder;

use super::asking::AskingVariable;
use super::reads::ReadReach;
use super::state;

/// The files and folders of a project from which agents take settings, hooks, plugins and MCP servers. A write to one
/// can run code later or widen what the agent does unasked. Each is relative to the project, with `/` between its parts.
pub(crate) const AGENT_SETTINGS: &[&str] = &[
    ".agents",
    ".claude",
    ".claude.json",
    ".codex",
    ".copilot",
    ".cursor",
    ".fast-agent",
    ".gemini",
    ".github/agents",
    ".github/copilot",
    ".github/extensions",
    ".github/hooks",
    ".github/lsp.json",
    ".github/mcp.json",
    ".github/skills",
    ".kimi",
    ".opencode",
    ".qwen",
    ".vibe",
    ".vscode/mcp.json",
    "fast-agent.config.yaml",
    "fast-agent.secrets.yaml",
    "fast-agent.yaml",
    "fastagent.config.yaml",
    "fastagent.secrets.yaml",
    "opencode.json",
    "opencode.jsonc",
];

/// The names under which agents keep their sessions and caches in a project, with `*` for any rest. Undoing a turn
/// must not undo the agent's memory of it.
pub(crate) const STATE_IN_PROJECTS: &[&str] = &[
    ".aider",
    ".aider.chat.history.md",
    ".aider.input.history",
    ".aider.llm.history",
    ".aider.tags.cache.*",
    ".fast-agent",
];

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Profile {
    pub id: &'static str,
    pub title: &'static str,
    pub command: &'static str,
    pub args: &'static [&'static str],
    /// Its `agentInfo.name`.
    pub agent_name: &'static str,
    pub install: &'static str,
    /// The command and the name of the product, if what speaks ACP is only an adapter for it.
    pub adapts: Option<(&'static str, &'static str)>,
    /// What to do in a terminal when it wants a sign-in.
    pub sign_in: &'static str,
    /// Variables that make it ask before an edit.
    pub asking_env: &'static [AskingVariable],
    /// Modes in which no edit happens unasked. Tiller picks the first when the agent starts in none of them.
    pub asking_modes: &'static [&'static str],
    /// Modes in which it edits unasked.
    pub direct_modes: &'static [&'static str],
    /// Config options and values that have the same effect.
    pub direct_options: &'static [(&'static str, &'static str)],
    /// Its "always allow" on an edit covers all later edits, not just those files.
    pub always_covers_all_edits: bool,
    /// Without the client's files and terminals it turns to tools of its own, which do not ask.
    pub needs_local_access: bool,
    pub writer: Writer,
    pub read_reach: ReadReach,
    /// It cannot create a file unless reading the missing file gives empty text.
    pub missing_file_reads_empty: bool,
    /// It drops the stdio MCP servers that a client gives it, though ACP requires them.
    pub ignores_stdio_servers: bool,
    /// It drops the images of a prompt that also has a resource or a link to a file.
    pub drops_images_beside_files: bool,
    /// It has been seen to resume a session after `session/close`.
    pub resumes_after_close: bool,
    /// A session goes on working in the folder where it began, whatever it is restored or forked in.
    pub sessions_stay_in_folder: bool,
    /// It takes a further folder on its command line, and not with a session.
    pub folder_flag: Option<&'static str>,
    pub state: &'static [StateFolder],
    /// Parts of the names of the variables that hold its keys. In the sandbox it gets no other secret.
    pub key_variables: &'static [&'static str],
    /// The start of message chunks that are bookkeeping, not the model's words.
    pub bookkeeping_prefix: Option<&'static str>,
}

/// Who puts an approved edit on disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Writer {
    /// Tiller, through `fs/write_text_file`.
    Client,
    /// The agent, applying its edit to the file as it is then.
    Agent,
    /// The agent replaces the whole file, and calls `fs/write_text_file` too without waiting for the answer.
    AgentOverwriting,
}

/// For an agent that works with any provider.
pub(crate) const ANY_KEY: &[&str] = &["_API_KEY"];

const PLAIN: Profile = Profile {
    id: "",
    title: "",
    command: "",
    args: &[],
    agent_name: "",
    install: "",
    adapts: None,
    sign_in: "",
    asking_env: &[],
    asking_modes: &[],
    direct_modes: &[],
    direct_options: &[],
    always_covers_all_edits: true,
    needs_local_access: false,
    writer: Writer::Agent,
    read_reach: ReadReach::None,
    missing_file_reads_empty: false,
    ignores_stdio_servers: false,
    drops_images_beside_files: false,
    resumes_after_close: false,
    sessions_stay_in_folder: false,
    folder_flag: None,
    state: &[],
    key_variables: ANY_KEY,
    bookkeeping_prefix: None,
};

pub(super) static DEMO: Profile = Profile {
    id: "demo",
    title: "Demo agent (scripted)",
    agent_name: "tiller-demo",
    writer: Writer::Client,
    read_reach: ReadReach::Full,
    resumes_after_close: true,
    ..PLAIN
};

pub(super) static BUILT_IN: Profile = Profile {
    id: "tiller",
    title: "Tiller",
    agent_name: "tiller",
    writer: Writer::Client,
    read_reach: ReadReach::Full,
    resumes_after_close: true,
    ..PLAIN
};

pub(super) static CLOUD: Profile =
    Profile { id: "cursor", title: "Cursor", agent_name: "tiller-cursor", resumes_after_close: true, ..PLAIN };

pub(super) static KNOWN: [Profile; 8] = [
    Profile {
        id: "gemini",
        title: "Gemini CLI",
        command: "gemini",
        args: &["--acp"],
        agent_name: "gemini-cli",
        install: "npm install -g @google/gemini-cli",
        sign_in: "gemini",
        state: state::GEMINI,
        key_variables: &["GEMINI_", "GOOGLE_API_KEY"],
        folder_flag: Some("--include-directories"),
        asking_modes: &["default", "plan"],
        direct_modes: &["autoEdit", "yolo"],
        writer: Writer::Client,
        missing_file_reads_empty: true,
        bookkeeping_prefix: Some("[MODE_UPDATE] "),
        drops_images_beside_files: true,
        ..PLAIN
    },
    Profile {
        id: "claude",
        title: "Claude Agent",
        command: "claude-agent-acp",
        agent_name: "@agentclientprotocol/claude-agent-acp",
        install: "npm install -g @agentclientprotocol/claude-agent-acp",
        adapts: Some(("claude", "Claude Code")),
        sign_in: "claude",
        state: state::CLAUDE,
        key_variables: &["ANTHROPIC_", "CLAUDE_"],
        asking_modes: &["default", "plan"],
        direct_modes: &["acceptEdits", "auto", "bypassPermissions"],
        ..PLAIN
    },
    Profile {
        id: "codex",
        title: "Codex",
        command: "codex-acp",
        agent_name: "@agentclientprotocol/codex-acp",
        install: "npm install -g @agentclientprotocol/codex-acp @openai/codex",
        adapts: Some(("codex", "Codex")),
        sign_in: "codex login",
        state: state::CODEX,
        asking_modes: &["read-only"],
        direct_modes: &["workspace-write", "agent", "agent-full-access"],
        always_covers_all_edits: false,
        ..PLAIN
    },
    Profile {
        id: "opencode",
        title: "OpenCode",
        command: "opencode",
        args: &["acp"],
        agent_name: "OpenCode",
        install: "npm install -g opencode-ai",
        sign_in: "opencode auth login",
        state: state::OPENCODE,
        sessions_stay_in_folder: true,
        asking_env: &[
            // Version 2 ignores this one.
            AskingVariable { name: "OPENCODE_PERMISSION", table: &[], mode_tables: &[], tools: &["edit", "bash"] },
            AskingVariable {
                name: "OPENCODE_CONFIG_CONTENT",
                table: &["permission"],
                mode_tables: &[&["agent", "build", "permission"], &["agent", "plan", "permission"]],
                tools: &["edit", "bash"],
            },
        ],
        asking_modes: &["build", "plan"],
        writer: Writer::AgentOverwriting,
        ..PLAIN
    },
    Profile {
        id: "qwen",
        title: "Qwen Code",
        command: "qwen",
        args: &["--acp"],
        agent_name: "qwen-code",
        install: "npm install -g @qwen-code/qwen-code",
        sign_in: "qwen",
        state: state::QWEN,
        folder_flag: Some("--include-directories"),
        asking_modes: &["default", "plan"],
        direct_modes: &["auto-edit", "auto", "yolo"],
        writer: Writer::Client,
        read_reach: ReadReach::Partial,
        ..PLAIN
    },
    Profile {
        id: "copilot",
        title: "GitHub Copilot",
        command: "copilot",
        args: &["--acp"],
        agent_name: "Copilot",
        install: "npm install -g @github/copilot",
        sign_in: "copilot login",
        state: state::COPILOT,
        key_variables: &["COPILOT_"],
        folder_flag: Some("--add-dir"),
        asking_modes: &[
            "https://agentclientprotocol.com/protocol/session-modes#agent",
            "https://agentclientprotocol.com/protocol/session-modes#plan",
        ],
        direct_modes: &["https://agentclientprotocol.com/protocol/session-modes#autopilot"],
        direct_options: &[("allow_all", "on")],
        ignores_stdio_servers: true,
        ..PLAIN
    },
    Profile {
        id: "vibe",
        title: "Mistral Vibe",
        command: "vibe-acp",
        agent_name: "@mistralai/mistral-vibe",
        install: "uv tool install mistral-vibe",
        sign_in: "vibe",
        state: state::VIBE,
        asking_modes: &["ask", "plan"],
        direct_modes: &["accept-edits", "auto-approve"],
        // It says everything twice in a session that is loaded while it is still open.
        resumes_after_close: true,
        ..PLAIN
    },
    Profile {
        id: "fast-agent",
        title: "fast-agent",
        command: "fast-agent-acp",
        // Without this it has no shell.
        args: &["--shell"],
        agent_name: "fast-agent-acp",
        install: "uv tool install fast-agent-mcp",
        sign_in: "fast-agent check",
        // Its modes are the agents that the user has defined, and this is the one that it comes with.
        asking_modes: &["agent"],
        state: state::FAST_AGENT,
        needs_local_access: true,
        writer: Writer::Client,
        read_reach: ReadReach::Full,
        ..PLAIN
    },
];

/// Of every agent that Tiller has heard of.
pub(crate) fn all_state() -> Vec<&'static StateFolder> {
    KNOWN.iter().flat_map(|profile| profile.state).chain(state::OTHERS).collect()
}

impl Profile {
    /// Recognises a configured agent before it runs.
    pub fn by_settings(id: &str, command: &str) -> Option<&'static Self> {
        let program = Path::new(command).file_stem().unwrap_or_default();
        let by_command = KNOWN.iter().find(|profile| program.eq_ignore_ascii_case(profile.command));
        by_command.or_else(|| KNOWN.iter().find(|profile| id.eq_ignore_ascii_case(profile.id)))
    }

    /// Whether what is known of it is true of an agent with or without this machine's files and terminals.
    pub fn holds(&self, has_local_access: bool) -> bool {
        has_local_access || !self.needs_local_access
    }

    pub fn by_agent_name(name: &str) -> Option<&'static Self> {
        KNOWN.iter().chain([&DEMO, &BUILT_IN]).find(|profile| profile.agent_name == name)
    }
}
