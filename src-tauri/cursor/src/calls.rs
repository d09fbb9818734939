//! Cursor's tool calls as ACP's.

use serde_json::{Value, json};

/// Where the cloud keeps its clone.
const WORKSPACE: &str = "/workspace/";

/// `update` is a `tool-call-started` or a `tool-call-completed`. Each says all, since the client may have missed the first.
pub(crate) fn call_update(update: &Value, is_completed: bool) -> Value {
    let call = &update["toolCall"];
    let name = call["type"].as_str().unwrap_or("tool");
    if name == "updateTodos" {
        return plan(call);
    }
    let mut input = call["args"].clone();
    let path = input["path"].as_str().map(|path| path.strip_prefix(WORKSPACE).unwrap_or(path).to_owned());
    if let Some(path) = &path {
        input["path"] = path.as_str().into();
    }
    if let Some(pattern) = input.as_object_mut().and_then(|input| input.remove("globPattern")) {
        input["pattern"] = pattern;
    }
    let (kind, title) = kind_and_title(name, &input);
    let result = &call["result"];
    let has_failed = result["status"] == "error" || result["value"]["isError"] == true;
    let mut report = json!({
        "sessionUpdate": if is_completed { "tool_call_update" } else { "tool_call" },
        "toolCallId": update["callId"],
        "status": if !is_completed { "in_progress" } else if has_failed { "failed" } else { "completed" },
        "locations": Vec::from_iter(path.map(|path| json!({ "path": path }))),
        "title": title,
        "kind": kind,
        "rawInput": input,
    });
    if let Some(text) = output(result).filter(|text| !text.is_empty()) {
        report["content"] = json!([{ "type": "content", "content": { "type": "text", "text": text } }]);
    }
    if let Some(code) = result["value"]["exitCode"].as_i64() {
        report["rawOutput"] = json!({ "exitCode": code });
    }
    report
}

fn kind_and_title(name: &str, input: &Value) -> (&'static str, String) {
    let given = |key: &str, otherwise: &str| input[key].as_str().unwrap_or(otherwise).to_owned();
    match name {
        "shell" => ("execute", given("command", "Run a command")),
        "read" => ("read", "Read a file".into()),
        "ls" => ("read", "List a folder".into()),
        "readLints" => ("read", "Read the linter's findings".into()),
        "write" | "edit" => ("edit", "Edit a file".into()),
        "delete" => ("delete", "Delete a file".into()),
        "grep" | "glob" | "semSearch" => ("search", "Search".into()),
        "task" => ("think", given("description", "Work with a subagent")),
        "createPlan" => ("think", "Make a plan".into()),
        "mcp" => ("other", given("toolName", "Use an MCP tool")),
        _ => ("other", words_of(name)),
    }
}

/// `recordScreen` becomes "Record screen".
fn words_of(name: &str) -> String {
    let letters = name.chars().enumerate().flat_map(|(index, letter)| match index {
        0 => vec![letter.to_ascii_uppercase()],
        _ if letter.is_ascii_uppercase() => vec![' ', letter.to_ascii_lowercase()],
        _ => vec![letter],
    });
    letters.collect()
}

/// An edit's diff stays text: a client would look for the file on its own disk.
fn output(result: &Value) -> Option<String> {
    if let Some(error) = result.get("error") {
        return Some(error["message"].as_str().map_or_else(|| format!("{error:#}"), str::to_owned));
    }
    let value = result.get("value")?;
    if let (Some(out), Some(errors)) = (value["stdout"].as_str(), value["stderr"].as_str()) {
        return Some(format!("{out}{errors}"));
    }
    if let Some(parts) = value["content"].as_array() {
        return Some(parts.iter().filter_map(|part| part["text"]["text"].as_str()).collect::<Vec<_>>().join("\n"));
    }
    let text = ["diffString", "content", "results"].iter().find_map(|key| value[key].as_str());
    Some(text.map_or_else(|| format!("{value:#}"), str::to_owned))
}

fn plan(call: &Value) -> Value {
    // The arguments may hold only the items that changed.
    let todos = call["result"]["value"]["todos"].as_array().or(call["args"]["todos"].as_array());
    let entries = todos.into_iter().flatten().filter_map(|todo| {
        let status = match todo["status"].as_str()? {
            "cancelled" => return None,
            "inProgress" => "in_progress",
            "completed" => "completed",
            _ => "pending",
        };
        Some(json!({ "content": todo["content"].as_str()?, "status": status, "priority": "medium" }))
    });
    json!({ "sessionUpdate": "plan", "entries": entries.collect::<Vec<_>>() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn completed(call: Value) -> Value {
        call_update(&json!({ "callId": "1", "toolCall": call }), true)
    }

    #[test]
    fn a_failure_is_told_with_its_message_and_a_path_counts_from_the_repository() {
        let result = json!({ "status": "error", "error": { "message": "No such file" } });
        let report = completed(json!({ "type": "read", "args": { "path": "/workspace/a.txt" }, "result": result }));
        assert_eq!(report["status"], "failed");
        assert_eq!(report["locations"], json!([{ "path": "a.txt" }]));
        assert_eq!(report["content"][0]["content"]["text"], "No such file");
    }

    #[test]
    fn a_tool_that_is_new_or_ill_formed_still_gets_a_card() {
        assert_eq!(completed(json!({ "type": "recordScreen", "args": 7 }))["title"], "Record screen");
        assert_eq!(completed(json!([]))["title"], "Tool");
    }
}
