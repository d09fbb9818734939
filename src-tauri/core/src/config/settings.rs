//! `settings.json`. A mistake in one agent's entry costs only that agent.

use std::collections::BTreeMap;
use std::path::Path;

use jsonc_parser::ast::Value;

use super::document::{Document, Fields, Mistake};

const KEYS: &[&str] = &["agents"];
const AGENT_KEYS: &[&str] =
    &["id", "title", "command", "args", "env", "enabled", "authMethodId", "writePolicy", "url", "tokenEnv", "cwd"];

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub agents: Vec<AgentSettings>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct AgentSettings {
    pub id: String,
    pub title: Option<String>,
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub enabled: bool,
    pub auth_method_id: Option<String>,
    pub write_policy: WritePolicy,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum WritePolicy {
    #[default]
    Approve,
    Direct,
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub message: String,
    costs: Cost,
}

#[derive(Debug)]
enum Cost {
    Nothing,
    Agent(String),
    EveryAgent,
}

impl Settings {
    pub fn load(path: &Path) -> Self {
        Self::read(path).unwrap_or_else(|message| Self {
            problems: vec![Problem { message, costs: Cost::EveryAgent }],
            ..Self::default()
        })
    }

    /// The mistake that keeps this agent from starting. Running a known agent without its entry would be a guess.
    pub fn problem_with(&self, agent_id: &str) -> Option<&Problem> {
        self.problems.iter().find(|problem| match &problem.costs {
            Cost::Nothing => false,
            Cost::Agent(id) => id.eq_ignore_ascii_case(agent_id),
            Cost::EveryAgent => true,
        })
    }

    pub fn agent(&self, id: &str) -> Option<&AgentSettings> {
        self.agents.iter().find(|agent| agent.id.eq_ignore_ascii_case(id))
    }

    fn read(path: &Path) -> Result<Self, String> {
        let document = Document::read(path)?;
        let mut settings = Self::default();
        let Some(root) = document.root()? else { return Ok(settings) };
        let root = Fields(&root);
        let problem = |mistake: Mistake, costs| Problem { message: document.describe(&mistake), costs };
        let mut ignored = root.unknown(KEYS);
        for entry in root.items("agents").map_err(|mistake| document.describe(&mistake))? {
            let fields = entry.as_object().map(Fields);
            ignored.extend(fields.into_iter().flat_map(|fields| fields.unknown(AGENT_KEYS)));
            match settings.read_agent(entry) {
                Ok(agent) => settings.agents.push(agent),
                Err(mistake) => {
                    let id = fields.and_then(|fields| fields.word("id").ok()?);
                    settings.problems.push(problem(mistake, id.map_or(Cost::Nothing, Cost::Agent)));
                }
            }
        }
        settings.problems.extend(ignored.into_iter().map(|mistake| problem(mistake, Cost::Nothing)));
        Ok(settings)
    }

    fn read_agent(&self, entry: &Value) -> Result<AgentSettings, Mistake> {
        let fields = Fields::of(entry, "each agent")?;
        let id = fields.word("id")?.ok_or_else(|| Mistake::new(entry, "this agent needs an \"id\""))?;
        if self.agent(&id).is_some() {
            return Err(Mistake::new(entry, format!("two agents have the id \"{id}\"; change one")));
        }
        let policies = [("approve", WritePolicy::Approve), ("direct", WritePolicy::Direct)];
        Ok(AgentSettings {
            title: fields.word("title")?,
            command: fields
                .word("command")?
                .ok_or_else(|| Mistake::new(entry, format!("the agent \"{id}\" needs a \"command\"")))?,
            args: fields.texts("args")?,
            env: fields.table("env")?,
            enabled: fields.switch("enabled")?.unwrap_or(true),
            auth_method_id: fields.word("authMethodId")?,
            write_policy: fields.choice("writePolicy", &policies)?.unwrap_or_default(),
            id,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = r#"{"agents": [{"id": "a", "command": "x", "env": {"Key": "1"}, "writePolicy": "direct"}]}"#;

    fn load(bytes: impl AsRef<[u8]>) -> Settings {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Settings::load(file.path())
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let typed = "\u{feff}// mine\r\n{\"Agents\": [{\"ID\": \" a\", \"Command\": \"x\", \"env\": {\"Key\": 1,},\r\n\
                     \"write_policy\": \"Direct\", \"title\": null,},],}";
        let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let clean = load(CLEAN).agents;
        assert_eq!((clean[0].write_policy, clean[0].env["Key"].as_str()), (WritePolicy::Direct, "1"));
        assert_eq!(load(typed).agents, clean);
        assert_eq!(load(utf16).agents, clean);
    }

    #[test]
    fn a_bad_entry_names_its_line_and_costs_only_itself() {
        let settings = load(
            "{\"agents\": [\n{\"id\": \"a\", \"command\": \"x\"},\n{\"id\": \"b\", \"command\": \"y\", \"args\": \"-v\"}]}",
        );
        assert!(settings.agent("a").is_some() && settings.problem_with("a").is_none());
        assert!(settings.problem_with("b").unwrap().message.ends_with("line 3: \"args\" must be a list in [ ]."));
    }

    #[test]
    fn broken_syntax_stops_every_agent_rather_than_guess() {
        let settings = load("{\"agents\": [\n{\"id\": \"a\"");
        assert!(settings.problem_with("gemini").unwrap().message.contains("line 2"));
    }

    #[test]
    fn a_misspelt_key_is_reported_and_the_agent_still_works() {
        let settings = load(CLEAN.replace("writePolicy", "writePolcy"));
        assert_eq!(settings.agents[0].write_policy, WritePolicy::Approve);
        assert!(settings.problems[0].message.contains("\"writePolcy\" is ignored"));
        assert!(settings.problem_with("a").is_none());
    }

    #[test]
    fn an_empty_file_and_deep_nesting_do_no_harm() {
        assert!(load(" // nothing yet\n").problems.is_empty());
        assert_eq!(load("[".repeat(100_000)).problems.len(), 1);
    }
}
