//! Modes, config options and the older list of models, as one kind of option; and what else a session says of itself.

use agent_client_protocol::UntypedMessage;
use serde_json::{Value, json};

use super::plan_limit::read_limit;
use crate::model::{
    Choice, Cost, Lenient, OptionValue, PlanLimit, SessionInfo, SessionOption, SlashCommand, Usage, first_line,
};

/// Ids for the two lists that are not config options. Each has its own request.
const MODES: &str = "tiller:mode";
const MODELS: &str = "tiller:model";

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SessionChange {
    Options(Options),
    /// The agent has accepted a value, and may have listed its options anew.
    OptionSet {
        id: String,
        value: OptionValue,
        options: Option<Options>,
    },
    Mode(Option<String>),
    Commands(Vec<SlashCommand>),
    Usage(Option<Usage>, Option<PlanLimit>),
}

/// The options that one result or update lists.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Options {
    config: Option<Vec<SessionOption>>,
    lists: Vec<SessionOption>,
}

impl SessionChange {
    /// `None` if the update is about something else.
    pub(super) fn read(kind: &str, update: &Value) -> Option<Self> {
        Some(match kind {
            "config_option_update" => Self::of_result(update),
            "current_mode_update" => Self::Mode(update.string_at("currentModeId")),
            "available_commands_update" => {
                Self::Commands(update.items_at("availableCommands").iter().filter_map(command).collect())
            }
            "usage_update" => Self::Usage(usage(update), read_limit(update)),
            _ => return None,
        })
    }

    /// From the result of a request that opens a session.
    pub fn of_result(result: &Value) -> Self {
        Self::Options(Options::read(result))
    }

    /// From the result of [`set_request`].
    pub(super) fn of_setting(id: String, value: OptionValue, result: &Value) -> Self {
        let options = (!result.items_at("configOptions").is_empty()).then(|| Options::read(result));
        Self::OptionSet { id, value, options }
    }

    pub fn apply(&self, info: &mut SessionInfo) {
        match self {
            Self::Options(options) => options.apply(info),
            Self::OptionSet { id, value, options } => {
                if let Some(option) = info.options.iter_mut().find(|option| option.id == *id) {
                    option.value = value.clone();
                }
                options.iter().for_each(|options| options.apply(info));
            }
            Self::Mode(Some(mode)) => {
                if let Some(option) = info.options.iter_mut().find(|option| option.mode().is_some()) {
                    option.value = OptionValue::Choice(mode.clone());
                }
            }
            Self::Commands(commands) => info.commands.clone_from(commands),
            Self::Usage(usage, limit) => {
                if let Some(usage) = usage {
                    // An update without a cost does not mean that nothing was spent.
                    let cost = usage.cost.clone().or_else(|| info.usage.take()?.cost);
                    info.usage = Some(Usage { cost, ..*usage });
                }
                info.limit = limit.clone().or(info.limit.take());
            }
            Self::Mode(None) => {}
        }
    }
}

impl Options {
    fn read(source: &Value) -> Self {
        let modes = list(MODES, "Mode", &source["modes"], ["currentModeId", "availableModes", "id"]);
        let models = list(MODELS, "Model", &source["models"], ["currentModelId", "availableModels", "modelId"]);
        Self {
            config: source["configOptions"].as_array().map(|all| all.iter().filter_map(config_option).collect()),
            lists: modes.into_iter().chain(models).collect(),
        }
    }

    /// Config options supersede a list of the same category.
    fn apply(&self, info: &mut SessionInfo) {
        let (mut lists, known_config): (Vec<_>, Vec<_>) =
            info.options.drain(..).partition(|option| [MODES, MODELS].contains(&option.id.as_str()));
        let config = self.config.clone().unwrap_or(known_config);
        for list in &self.lists {
            lists.retain(|each| each.id != list.id);
            lists.push(list.clone());
        }
        lists.retain(|list| !config.iter().any(|option| option.category == list.category));
        info.options = [lists, config].concat();
    }
}

pub(super) fn set_request(session_id: &str, option_id: &str, value: &OptionValue) -> UntypedMessage {
    let (method, mut params) = match (option_id, value) {
        (MODES, _) => ("session/set_mode", json!({ "modeId": value })),
        (MODELS, _) => ("session/set_model", json!({ "modelId": value })),
        (_, OptionValue::Choice(_)) => ("session/set_config_option", json!({ "configId": option_id, "value": value })),
        (_, OptionValue::Switch(_)) => {
            ("session/set_config_option", json!({ "configId": option_id, "type": "boolean", "value": value }))
        }
    };
    params["sessionId"] = session_id.into();
    UntypedMessage { method: method.into(), params }
}

fn config_option(option: &Value) -> Option<SessionOption> {
    let choices = option.items_at("options").iter().flat_map(|item| match item.get("options") {
        Some(_) => item.items_at("options").iter().map(|each| choice(each, "value", item.str_at("name"))).collect(),
        None => vec![choice(item, "value", None)],
    });
    let is_known_type = matches!(option.str_at("type"), Some("select" | "boolean"));
    Some(SessionOption {
        id: option.string_at("id")?,
        name: option.string_at("name")?,
        description: option.string_at("description"),
        category: option.string_at("category"),
        value: option.parse_at("currentValue").filter(|_| is_known_type)?,
        choices: choices.flatten().collect(),
    })
}

fn list(id: &str, name: &str, list: &Value, [current, items, key]: [&str; 3]) -> Option<SessionOption> {
    Some(SessionOption {
        id: id.into(),
        name: name.into(),
        description: None,
        category: Some(name.to_lowercase()),
        value: OptionValue::Choice(list.string_at(current)?),
        choices: list.items_at(items).iter().filter_map(|item| choice(item, key, None)).collect(),
    })
}

fn choice(item: &Value, key: &str, group: Option<&str>) -> Option<Choice> {
    let value = item.string_at(key)?;
    let name = item.string_at("name").unwrap_or_else(|| value.clone());
    Some(Choice { value, name, description: item.string_at("description"), group: group.map(str::to_owned) })
}

fn command(command: &Value) -> Option<SlashCommand> {
    Some(SlashCommand {
        name: command.string_at("name")?,
        description: first_line(command.str_at("description").unwrap_or_default(), 300),
        hint: command.get("input").and_then(|input| input.string_at("hint")),
    })
}

fn usage(update: &Value) -> Option<Usage> {
    Some(Usage {
        used: update.parse_at("used")?,
        size: update.parse_at("size")?,
        cost: update.parse_at::<Cost>("cost").filter(|cost| cost.amount >= 0.0 && cost.currency.len() <= 20),
    })
}
