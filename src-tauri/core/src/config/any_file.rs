//! The readers and the editor of users' files, on random ones. `PROPTEST_CASES` sets a longer run.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Editor, McpFile, Reference, Settings, read_studio};

const SAMPLES: &[&str] = &[
    r#"{"agents": [{"id": "a", "command": "x", "args": ["é"], "env": {"K": "${env:V}"}}, {"id": "b", "url": "ws://h", "token": "t"}],
        "providers": {"openai": {"apiKey": "${keychain:1}"}}, "registryUrl": "u"}"#,
    r#"{"inputs": [{"id": "i", "default": "d"}], "servers": {"a": {"command": "x", "args": ["${V:-é}", "${input:i}"], "env": {"K": 1}},
        "b": {"type": "sse", "url": "http://h", "headers": {"A": "${workspaceFolder}"}}}}"#,
    "[[agent]]\nname = \"é\"\nurl = \"ws://h\"\ntoken = \"t\"\n",
];
const JUNK: &str = r#"[\[\]{}",:'\\/*$\n\r é0-]{0,3}|null|\$\{|\\ud83d|\u{feff}|"command": 1,|"env": \[\],"#;

/// A sample with a few stretches replaced.
fn damaged() -> impl Strategy<Value = String> {
    let cuts = prop::collection::vec((any::<prop::sample::Index>(), 0..8usize, JUNK), 0..4);
    (prop::sample::select(SAMPLES), cuts).prop_map(|(sample, cuts)| {
        let mut letters: Vec<_> = sample.chars().collect();
        for (place, length, junk) in cuts {
            let start = place.index(letters.len());
            letters.splice(start..letters.len().min(start + length), junk.chars());
        }
        letters.into_iter().collect()
    })
}

/// One agent, with anything that a person may put between its tokens.
fn laid_out() -> impl Strategy<Value = String> {
    let tokens = r#"{ "agents" : [ { "id" : "a" , "command" : "x" , "args" : [ "p" , "q" ? ] , "env" : { "K" : "1" ? } ? } ? ] ? }"#;
    let tokens: Vec<_> = tokens.split(' ').collect();
    let gaps = prop::sample::select(&["", "", " ", "\n", "\r\n\t", " /* c */ ", " // c\n"][..]);
    prop::collection::vec((gaps, any::<bool>()), tokens.len()).prop_map(move |gaps| {
        let spell = |(token, (gap, comma)): (&&str, (&str, bool))| {
            format!("{}{gap}", token.replace('?', if comma { "," } else { "" }))
        };
        tokens.iter().zip(gaps).map(spell).fold("// top\n".to_owned(), |text, piece| text + &piece)
    })
}

fn saved(text: &str) -> tempfile::TempPath {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, text).unwrap();
    file
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_file_is_read_or_named_and_no_server_is_hidden_from_review(text in damaged()) {
        let file = saved(&text);
        let mcp = McpFile::load(&file, &Default::default(), "/project".as_ref());
        let mut complaints: Vec<_> = Settings::load(&file, &|_| false).problems.into_iter().map(|it| it.message).collect();
        complaints.extend(read_studio(&file).err().into_iter().chain(mcp.problem));
        for entry in mcp.entries {
            prop_assert!(entry.server.is_err() || !entry.spelling().is_empty());
            complaints.extend(entry.server.err());
        }
        let name = file.to_string_lossy();
        prop_assert!(complaints.iter().all(|complaint| complaint.contains(&*name)), "{complaints:?}");
    }

    #[test]
    fn an_edit_reads_back_whatever_the_layout(
        text in laid_out(),
        title in r"\PC{0,6}|[\x00-\x1f\\\x22]",
        args in prop::collection::vec("[pqr]", 0..4),
        drops_variable in any::<bool>(),
    ) {
        let file = saved(&text);
        let env = json!({ "K": (!drops_variable).then_some("1"), "N": format!("<{title}>") });
        let Value::Object(patch) = json!({ "title": "T", "args": args, "env": env }) else { unreachable!() };
        let editor = Editor::open(&file).unwrap();
        editor.patch_agent("a", &patch).unwrap();
        editor.patch_agent("b", json!({ "command": "y" }).as_object().unwrap()).unwrap();
        editor.save().unwrap();

        let after = std::fs::read_to_string(&file).unwrap();
let settings = Settings::load(&file, &|_| false);
        prop_assert!(settings.problems.is_empty() && after.starts_with("// top\n"), "{after}");
        let [a, b] = &settings.agents[..] else { return Err(TestCaseError::fail(after)) };
        prop_assert_eq!((a.title.as_deref(), &a.args, b.command.as_deref()), (Some("T"), &args, Some("y")), "{}", after);
        prop_assert_eq!((a.env.contains_key("K"), &a.env["N"]), (!drops_variable, &Reference::Text(format!("<{title}>"))));

        let editor = Editor::open(&file).unwrap();
        editor.remove_agent("a");
        editor.save().unwrap();
        prop_assert_eq!(&Settings::load(&file, &|_| false).agents[..], std::slice::from_ref(b));
    }
}
