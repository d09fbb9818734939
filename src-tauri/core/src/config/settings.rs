//! `settings.json`. A mistake in one agent's entry costs only that agent.

use std::collections::BTreeMap;
use std::path::Path;

use jsonc_parser::ast::Value;
use serde::{Deserialize, Serialize};
use tiller_models::Provider;
use ts_rs::TS;

use super::Reference;
use super::document::{Document, Fields, Mistake};

/// Zed's agents: an object with an entry for each name.
pub(super) const ZED_AGENTS: &str = "agent_servers";
const KEYS: &[&str] = &["agents", "providers", "registryUrl", ZED_AGENTS];
const AGENT_KEYS: &[&str] = &[
    "id",
    "title",
    "command",
    "args",
    "env",
    "enabled",
    "authMethodId",
    "writePolicy",
    "sandbox",
    "url",
    "token",
    "tokenEnv",
    "cwd",
    "localAccess",
    "publishServers",
    "publishProject",
    "publishAsks",
];
/// Among the providers.
pub(crate) const CURSOR: &str = "cursor";
const PROVIDER_KEYS: &[&str] = &["baseUrl", "apiKey", "workspaceId"];

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub agents: Vec<AgentSettings>,
    pub providers: BTreeMap<Provider, ProviderSettings>,
    /// For its Cloud Agents.
    pub cursor: ProviderSettings,
    pub registry_url: Option<String>,
    pub problems: Vec<Problem>,
    /// What is ignored, each naming the file and line. Nothing fails for it.
    pub warnings: Vec<String>,
}

/// It has a command or a URL, unless it adjusts an agent that Tiller finds by itself.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct AgentSettings {
    pub id: String,
    pub title: Option<String>,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, Reference>,
    pub enabled: bool,
    pub auth_method_id: Option<String>,
    pub write_policy: WritePolicy,
    /// Every thread has it in the sandbox.
    pub sandbox: bool,
    pub url: Option<String>,
    pub token: Option<Reference>,
    /// The agent's folder on another machine.
    pub cwd: Option<String>,
    pub local_access: bool,
    pub publish_servers: Vec<String>,
    pub publish_project: bool,
    pub publish_asks: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ProviderSettings {
    pub base_url: Option<String>,
    pub api_key: Option<Reference>,
    pub workspace_id: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum WritePolicy {
    #[default]
    Approve,
    Direct,
}

#[derive(Debug)]
pub(crate) struct Problem {
    /// It names the file and line.
    pub message: String,
    mistake: String,
    costs: Cost,
}

#[derive(Debug)]
enum Cost {
    Nothing,
    Agent(String),
    Providers,
    EveryAgent,
}

impl Problem {
    /// For a form, where the file and line would mean nothing.
    pub fn sentence(&self) -> String {
        format!("This cannot be saved: {}.", self.mistake)
    }
}

impl AgentSettings {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), enabled: true, ..Self::default() }
    }

    pub fn has_local_access(&self) -> bool {
        self.local_access || (self.url.is_none() && self.cwd.is_none())
    }

    /// What is wrong with the entry as a whole.
    fn check(&self, is_usual: bool) -> Result<(), String> {
        let id = &self.id;
        match (&self.command, &self.url) {
            (Some(_), Some(_)) => Err(format!("the agent \"{id}\" has both a \"command\" and a \"url\"; remove one")),
            (None, None) if !is_usual => Err(format!("the agent \"{id}\" needs a \"command\" or a \"url\"")),
            (_, Some(url))
                if !url::Url::parse(url).is_ok_and(|it| ["ws", "wss", "http", "https"].contains(&it.scheme())) =>
            {
                Err(format!(
                    "the \"url\" of \"{id}\" must be an address that starts with wss://, ws://, https:// or http://"
                ))
            }
            _ => Ok(()),
        }
    }
}

impl Settings {
    /// `is_usual` says whether Tiller finds the agent with that id by itself.
    pub fn load(path: &Path, is_usual: &dyn Fn(&str) -> bool) -> Self {
        Self::parse(Document::read(path), is_usual)
    }

    pub(super) fn parse(document: Result<Document, String>, is_usual: &dyn Fn(&str) -> bool) -> Self {
        document.and_then(|document| Self::read(&document, is_usual)).unwrap_or_else(|message| Self {
            problems: vec![Problem { mistake: message.clone(), message, costs: Cost::EveryAgent }],
            ..Self::default()
        })
    }

    /// The mistake that keeps this agent from starting. Running a known agent without its entry would be a guess.
    pub fn problem_with(&self, agent_id: &str) -> Option<&Problem> {
        self.problems.iter().find(|problem| match &problem.costs {
            Cost::Nothing | Cost::Providers => false,
            Cost::Agent(id) => id.eq_ignore_ascii_case(agent_id),
            Cost::EveryAgent => true,
        })
    }

    /// Without its address from the settings, a prompt would go to another server than the user meant.
    pub fn problem_with_providers(&self) -> Option<&Problem> {
        self.problems.iter().find(|problem| matches!(problem.costs, Cost::Providers | Cost::EveryAgent))
    }

    pub fn problem_with_file(&self) -> Option<&Problem> {
        self.problems.iter().find(|problem| matches!(problem.costs, Cost::EveryAgent))
    }

    pub fn agent(&self, id: &str) -> Option<&AgentSettings> {
        self.agents.iter().find(|agent| agent.id.eq_ignore_ascii_case(id))
    }

    fn read(document: &Document, is_usual: &dyn Fn(&str) -> bool) -> Result<Self, String> {
        let mut settings = Self::default();
        let Some(root) = document.root()? else { return Ok(settings) };
        let root = Fields(&root);
        let problem =
            |mistake: Mistake, costs| Problem { message: document.describe(&mistake), mistake: mistake.message, costs };
        let mut ignored = root.unknown(KEYS);
        let describe = |mistake| document.describe(&mistake);
        let listed = root.items("agents").map_err(describe)?.iter().map(|entry| (entry, None));
        let zeds = root.get(ZED_AGENTS).map_err(describe)?.map(|table| Fields::of(table, "\"agent_servers\""));
        let zeds = zeds.transpose().map_err(describe)?.into_iter().flat_map(|table| &table.0.properties);
        for (entry, name) in listed.chain(zeds.map(|field| (&field.value, Some(field.name.as_str())))) {
            let fields = entry.as_object().map(Fields);
            let id = fields.and_then(|fields| fields.word("id").ok()?).or(name.map(id_from));
            if let Some(fields) = fields {
                let has = |key| !matches!(fields.get(key), Ok(None));
                if let Some(name) =
                    name.filter(|_| !has("command") && !has("url") && !id.as_deref().is_some_and(is_usual))
                {
                    let advice = "has no \"command\", and is ignored; install it from the ACP Registry";
                    ignored.push(Mistake::new(entry, format!("\"{name}\" {advice}")));
                    continue;
                }
                ignored.extend(fields.unknown(&[AGENT_KEYS, if name.is_some() { &["type"] } else { &[] }].concat()));
            }
            match settings.read_agent(entry, name, is_usual) {
                Ok(agent) => settings.agents.push(agent),
                Err(mistake) => settings.problems.push(problem(mistake, id.map_or(Cost::Nothing, Cost::Agent))),
            }
        }
        if let Err(mistake) = settings.read_providers(root, &mut ignored) {
            settings.problems.push(problem(mistake, Cost::Providers));
        }
        match root.word("registryUrl") {
            Ok(url) => settings.registry_url = url,
            Err(mistake) => settings.problems.push(problem(mistake, Cost::Nothing)),
        }
        settings.warnings = ignored.into_iter().map(describe).collect();
        Ok(settings)
    }

    fn read_providers(&mut self, root: Fields, ignored: &mut Vec<Mistake>) -> Result<(), Mistake> {
        let Some(providers) = root.get("providers")? else { return Ok(()) };
        let providers = Fields::of(providers, "\"providers\"")?;
        ignored.extend(providers.unknown(&[&Provider::ALL.map(Provider::prefix)[..], &[CURSOR]].concat()));
        let mut read = |name| {
            let Some(entry) = providers.get(name)? else { return Ok(None) };
            let fields = Fields::of(entry, "each provider")?;
            ignored.extend(fields.unknown(PROVIDER_KEYS));
            let api_key = fields.word("apiKey")?.map(Reference::parse);
            Ok::<_, Mistake>(Some(ProviderSettings {
                base_url: fields.word("baseUrl")?,
                api_key,
                workspace_id: fields.word("workspaceId")?,
            }))
        };
        for provider in Provider::ALL {
            self.providers.extend(read(provider.prefix())?.map(|own| (provider, own)));
        }
        self.cursor = read(CURSOR)?.unwrap_or_default();
        Ok(())
    }

    /// An entry of Zed's has a `name`, which gives it its id and title.
    fn read_agent(
        &self,
        entry: &Value,
        name: Option<&str>,
        is_usual: &dyn Fn(&str) -> bool,
    ) -> Result<AgentSettings, Mistake> {
        let fields = Fields::of(entry, "each agent")?;
        let id = fields
            .word("id")?
            .or(name.map(id_from))
            .ok_or_else(|| Mistake::new(entry, "this agent needs an \"id\""))?;
        if self.agent(&id).is_some() {
            return Err(Mistake::new(entry, format!("two agents have the id \"{id}\"; change one")));
        }
        let policies = [("approve", WritePolicy::Approve), ("direct", WritePolicy::Direct)];
        let agent = AgentSettings {
            title: fields.word("title")?.or(name.filter(|name| *name != id).map(str::to_owned)),
            command: fields.word("command")?,
            args: fields.texts("args")?,
            env: fields.table("env")?.into_iter().map(|(name, value)| (name, Reference::parse(value))).collect(),
            enabled: fields.switch("enabled")?.unwrap_or(true),
            auth_method_id: fields.word("authMethodId")?,
            write_policy: fields.choice("writePolicy", &policies)?.unwrap_or_default(),
            sandbox: fields.switch("sandbox")?.unwrap_or(false),
            url: fields.word("url")?,
            token: fields.word("tokenEnv")?.map(Reference::Variable).or(fields.word("token")?.map(Reference::parse)),
            cwd: fields.word("cwd")?,
            local_access: fields.switch("localAccess")?.unwrap_or(false),
            publish_servers: fields.texts("publishServers")?,
            publish_asks: fields.switch("publishAsks")?.unwrap_or(false),
            publish_project: fields.switch("publishProject")?.unwrap_or(false),
            id,
        };
        agent.check(is_usual(&agent.id)).map_err(|message| Mistake::new(entry, message))?;
        Ok(agent)
    }
}

/// The id for an agent of this name.
pub(crate) fn id_from(name: &str) -> String {
    let lowercase = name.to_lowercase();
    let words: Vec<_> = lowercase.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if words.is_empty() { "agent".into() } else { words.join("-") }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = r#"{"agents": [{"id": "a", "command": "x", "env": {"Key": "1"}, "writePolicy": "direct"}]}"#;

    fn load(bytes: impl AsRef<[u8]>) -> Settings {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Settings::load(file.path(), &|_| false)
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let typed = "\u{feff}// mine\r\n{\"Agents\": [{\"ID\": \" a\", \"Command\": \"x\", \"env\": {\"Key\": 1,},\r\n\
                     \"write_policy\": \"Direct\", \"title\": null,},],}";
        let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let clean = load(CLEAN).agents;
        assert_eq!((clean[0].write_policy, clean[0].env["Key"].to_string()), (WritePolicy::Direct, "1".into()));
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
        assert!(settings.warnings[0].contains("\"writePolcy\" is ignored"));
        assert!(settings.problems.is_empty());
    }

    #[test]
    fn an_empty_file_and_deep_nesting_do_no_harm() {
        assert!(load(" // nothing yet\n").problems.is_empty());
        assert_eq!(load("[".repeat(100_000)).problems.len(), 1);
    }
}
