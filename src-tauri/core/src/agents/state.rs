//! Where agents keep their logins, conversations and settings. It is data for the catalogue.

use tiller_sandbox::StateFolder;

const fn folder(path: &'static str) -> StateFolder {
    StateFolder { path, is_in_project: false, variable: None, read: &[], shared: &[] }
}

pub(super) const CLAUDE: &[StateFolder] = &[
    StateFolder {
        variable: Some("CLAUDE_CONFIG_DIR"),
        read: &[
            "settings.json",
            "settings.local.json",
            "CLAUDE.md",
            "agents",
            "commands",
            "hooks",
            "local",
            "output-styles",
            "plugins",
            "rules",
            "skills",
        ],
        shared: &["projects/", ".credentials.json"],
        ..folder(".claude")
    },
    folder(".claude.json"),
];

pub(super) const CODEX: &[StateFolder] = &[StateFolder {
    variable: Some("CODEX_HOME"),
    read: &[
        "config.toml",
        "AGENTS.md",
        "AGENTS.override.md",
        "agents",
        "hooks.json",
        "plugins",
        "prompts",
        "rules",
        "skills",
    ],
    shared: &["sessions/", "auth.json"],
    ..folder(".codex")
}];

/// Its conversations lie beside a program that it has fetched, so they are not shared.
pub(super) const GEMINI: &[StateFolder] = &[StateFolder {
    read: &[
        "settings.json",
        "GEMINI.md",
        ".env",
        "agents",
        "commands",
        "extensions",
        "policies",
        "skills",
        "trustedFolders.json",
    ],
    shared: &["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"],
    ..folder(".gemini")
}];

/// Its conversations are in one database with its permissions, so they are not shared.
pub(super) const OPENCODE: &[StateFolder] = &[
    StateFolder { shared: &["auth.json"], ..folder(".local/share/opencode") },
    StateFolder {
        read: &[
            "opencode.json",
            "opencode.jsonc",
            "config.json",
            "AGENTS.md",
            "agent",
            "agents",
            "command",
            "commands",
            "plugin",
            "plugins",
            "skill",
            "skills",
            "tool",
            "tools",
        ],
        ..folder(".config/opencode")
    },
];

pub(super) const QWEN: &[StateFolder] = &[StateFolder {
    read: &["QWEN.md", "settings.json", ".env", "agents", "commands", "extensions", "skills", "trustedFolders.json"],
    shared: &["projects/", "oauth_creds.json"],
    ..folder(".qwen")
}];

pub(super) const COPILOT: &[StateFolder] = &[StateFolder {
    variable: Some("COPILOT_HOME"),
    read: &["config.json", "settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "hooks", "skills"],
    shared: &["session-state/"],
    ..folder(".copilot")
}];

pub(super) const VIBE: &[StateFolder] = &[StateFolder {
    variable: Some("VIBE_HOME"),
    read: &["config.toml", ".env", "AGENTS.md", "agents", "prompts", "skills", "tools", "trusted_folders.toml"],
    shared: &["logs/"],
    ..folder(".vibe")
}];

pub(super) const FAST_AGENT: &[StateFolder] = &[StateFolder {
    is_in_project: true,
    read: &[
        "fast-agent.yaml",
        "fast-agent.secrets.yaml",
        "agent-cards",
        "card-packs",
        "plugins",
        "skills",
        "tool-cards",
    ],
    shared: &["sessions/"],
    ..folder(".fast-agent")
}];

/// Those of agents that have no profile.
pub(super) const OTHERS: &[StateFolder] = &[
    folder(".augment"),
    folder(".cline"),
    folder(".config/cursor"),
    folder(".config/github-copilot"),
    folder(".config/goose"),
    folder(".continue"),
    folder(".cursor"),
    folder(".factory"),
    folder(".kimi"),
    folder(".local/share/amp"),
];
