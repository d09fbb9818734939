//! Which of an agent's processes belong to which of its commands. Agents do not say, so it goes by time and words.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use crate::model::EntryId;
use crate::os::{Process, ProcessId};

/// A process's start is known only this well.
const CLOCK_SLACK_MS: i64 = 2000;

/// What is known of one command.
#[derive(Debug, Clone)]
pub(crate) struct Trace {
    pub line: String,
    /// When a process of its may have begun.
    pub span: RangeInclusive<i64>,
    pub processes: Vec<ProcessId>,
}

pub(crate) type Traces = BTreeMap<EntryId, Trace>;

/// The commands that have a process among `processes`, in which parents come first.
pub(super) fn follow(mut traces: Traces, processes: &[Process]) -> Traces {
    let mut owners = HashMap::new();
    for process in processes {
        let known = traces.iter().find(|(_, trace)| trace.processes.contains(&process.id)).map(|(card, _)| *card);
        let inherited = || owners.get(&process.parent?).copied();
        let in_time = || traces.iter().rev().filter(|(_, trace)| trace.may_have_begun(process));
        let named = || in_time().find(|(_, trace)| trace.is_run_by(process)).map(|(card, _)| *card);
        // An agent's own helpers, such as MCP servers, stay its children.
        let orphaned = || in_time().next().filter(|_| process.parent.is_none()).map(|(card, _)| *card);
        if let Some(card) = known.or_else(inherited).or_else(named).or_else(orphaned) {
            owners.insert(process.id.pid, card);
        }
    }
    traces.retain(|card, trace| {
        trace.processes = processes.iter().map(|it| it.id).filter(|id| owners.get(&id.pid) == Some(card)).collect();
        !trace.processes.is_empty()
    });
    traces
}

impl Trace {
    fn may_have_begun(&self, process: &Process) -> bool {
        let started = process.id.started.cast_signed() * 1000;
        (self.span.start() - CLOCK_SLACK_MS..=*self.span.end()).contains(&started)
    }

    /// A shell holds the line as an argument, quoted anew. Or it has become the line's last program, or its interpreter.
    fn is_run_by(&self, process: &Process) -> bool {
        let line = words(&self.line);
        let is_its_shell = process.arguments.iter().skip(1).any(|argument| holds(&words(argument), &line));
        let is_its_program = (0..2).filter_map(|index| process.run_from(index)).any(|(program, rest)| {
            holds(&line, &[words(&program), rest.first().map(|first| words(first)).unwrap_or_default()].concat())
        });
        is_its_shell || is_its_program
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

fn holds(whole: &[&str], part: &[&str]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
}

#[cfg(test)]
mod tests {
    use super::*;

    const AGENT: Option<u32> = Some(1);

    fn process(pid: u32, parent: Option<u32>, started: u64, arguments: &[&str]) -> Process {
        Process {
            id: ProcessId { started, pid },
            parent,
            arguments: arguments.iter().map(|it| it.to_string()).collect(),
        }
    }

    fn pids_of(line: &str, processes: &[Process]) -> Vec<u32> {
        let trace = Trace { line: line.into(), span: 100_000..=110_000, processes: Vec::new() };
        follow([(7, trace)].into(), processes).values().flat_map(|it| &it.processes).map(|id| id.pid).collect()
    }

    #[test]
    fn a_command_is_found_however_it_was_started() {
        for (line, arguments) in [
            ("echo 'a b' && sleep 9", &["bash", "-c", r#"source env && eval 'echo '"'"'a b'"'"' && sleep 9'"#][..]),
            ("cd web && PORT=$P npm run dev", &["npm", "run", "dev"]),
            ("./build.sh --all", &["/bin/sh", "./build.sh", "--all"]),
            ("pytest -x", &["/usr/bin/python3", "/venv/bin/pytest", "-x"]),
        ] {
            let processes = [process(2, AGENT, 101, arguments), process(3, Some(2), 200, &["child"])];
            assert_eq!(pids_of(line, &processes), [2, 3], "{line}");
        }
        assert_eq!(pids_of("./start", &[process(2, None, 101, &["daemon"])]), [2]);
    }

    #[test]
    fn the_agents_helpers_and_earlier_commands_are_not_taken_for_it() {
        let processes = [
            process(2, AGENT, 101, &["node", "/opt/tools/server.js"]),
            process(3, AGENT, 50, &["node", "app.js"]),
            process(4, None, 50, &["daemon"]),
        ];
        assert!(pids_of("node app.js", &processes).is_empty());
        assert!(pids_of("ls", &processes).is_empty());
    }
}
