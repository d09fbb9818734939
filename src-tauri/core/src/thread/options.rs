//! Modes, config options and the older list of models, as one kind of option.

use agent_client_protocol::UntypedMessage;
use serde_json::{Value, json};

use crate::model::{Choice, Cost, Lenient, OptionValue, SessionInfo, SessionOption, SlashCommand, Usage};

/// Ids for the two lists that are not config options. Each has its own request.
const MODES: &str = "tiller:mode";
const MODELS: &str = "tiller:model";

impl SessionOption {
    /// The current mode, if this option is the mode.
    pub(crate) fn mode(&self) -> Option<&str> {
        match &self.value {
            OptionValue::Choice(mode) if self.category.as_deref() == Some("mode") => Some(mode),
            _ => None,
        }
    }

    pub(super) fn accepts(&self, value: &OptionValue) -> bool {
        match value {
            OptionValue::Switch(_) => matches!(self.value, OptionValue::Switch(_)),
            OptionValue::Choice(value) => self.choices.iter().any(|choice| choice.value == *value),
        }
    }

    fn from_config(option: &Value) -> Option<Self> {
        let choices = option.items_at("options").iter().flat_map(|item| match item.get("options") {
            Some(_) => item.items_at("options").iter().map(|each| choice(each, "value", item.str_at("name"))).collect(),
            None => vec![choice(item, "value", None)],
        });
        Some(Self {
            id: option.string_at("id")?,
            name: option.string_at("name")?,
            description: option.string_at("description"),
            category: option.string_at("category"),
            value: option
                .parse_at("currentValue")
                .filter(|_| matches!(option.str_at("type"), Some("select" | "boolean")))?,
            choices: choices.flatten().collect(),
        })
    }

    fn from_list(id: &str, name: &str, list: &Value, [current, items, key]: [&str; 3]) -> Option<Self> {
        Some(Self {
            id: id.into(),
            name: name.into(),
            description: None,
            category: Some(name.to_lowercase()),
            value: OptionValue::Choice(list.string_at(current)?),
            choices: list.items_at(items).iter().filter_map(|item| choice(item, key, None)).collect(),
        })
    }
}

fn choice(item: &Value, key: &str, group: Option<&str>) -> Option<Choice> {
    let value = item.string_at(key)?;
    let name = item.string_at("name").unwrap_or_else(|| value.clone());
    Some(Choice { value, name, description: item.string_at("description"), group: group.map(str::to_owned) })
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

impl SessionInfo {
    /// Takes the options from a result or an update. Config options supersede a list of the same category.
    pub(crate) fn absorb_options(&mut self, source: &Value) {
        let (mut lists, mut config): (Vec<_>, Vec<_>) =
            self.options.drain(..).partition(|option| [MODES, MODELS].contains(&option.id.as_str()));
        if source.get("configOptions").is_some_and(Value::is_array) {
            config = source.items_at("configOptions").iter().filter_map(SessionOption::from_config).collect();
        }
        let modes =
            SessionOption::from_list(MODES, "Mode", &source["modes"], ["currentModeId", "availableModes", "id"]);
        let keys = ["currentModelId", "availableModels", "modelId"];
        for list in modes.into_iter().chain(SessionOption::from_list(MODELS, "Model", &source["models"], keys)) {
            lists.retain(|each| each.id != list.id);
            lists.push(list);
        }
        lists.retain(|list| !config.iter().any(|option| option.category == list.category));
        self.options = [lists, config].concat();
    }

    /// The agent has accepted [`set_request`] with `result`.
    pub(super) fn option_was_set(&mut self, option_id: &str, value: &OptionValue, result: &Value) {
        if let Some(option) = self.options.iter_mut().find(|option| option.id == option_id) {
            option.value = value.clone();
        }
        if !result.items_at("configOptions").is_empty() {
            self.absorb_options(result);
        }
    }

    /// False if the update is about something else.
    pub(crate) fn absorb_update(&mut self, update: &Value) -> bool {
        match update.str_at("sessionUpdate") {
            Some("config_option_update") => self.absorb_options(update),
            Some("current_mode_update") => {
                let option = self.options.iter_mut().find(|option| option.mode().is_some());
                if let (Some(option), Some(mode)) = (option, update.string_at("currentModeId")) {
                    option.value = OptionValue::Choice(mode);
                }
            }
            Some("available_commands_update") => {
                self.commands = update.items_at("availableCommands").iter().filter_map(command).collect();
            }
            Some("usage_update") => {
                // An update without a cost does not mean that nothing was spent.
                let cost = update.parse_at::<Cost>("cost").or_else(|| self.usage.as_ref()?.cost.clone());
                if let (Some(used), Some(size)) = (update.parse_at("used"), update.parse_at("size")) {
                    self.usage = Some(Usage { used, size, cost });
                }
            }
            _ => return false,
        }
        true
    }
}

fn command(command: &Value) -> Option<SlashCommand> {
    Some(SlashCommand {
        name: command.string_at("name")?,
        description: crate::model::first_line(command.str_at("description").unwrap_or_default(), 300),
        hint: command.get("input").and_then(|input| input.string_at("hint")),
    })
}
