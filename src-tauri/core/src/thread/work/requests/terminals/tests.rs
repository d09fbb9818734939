use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::*;
use crate::approval::testing::permit_for;

struct Bench {
    terminals: Terminals,
    transcript: Transcript,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().canonicalize().unwrap();
        let supervisor = project.join("supervisor");
        std::fs::write(&supervisor, "#!/bin/sh\nshift\nexec \"$@\"\n").unwrap();
        std::fs::set_permissions(&supervisor, PermissionsExt::from_mode(0o755)).unwrap();
        let transcript = Transcript::new(project.clone(), String::new(), 0);
        Self { terminals: Terminals::new(project, supervisor), transcript, folder }
    }

    async fn step(&mut self) -> Option<(Box<PlannedRun>, Reply)> {
        let job = self.terminals.next().await.unwrap();
        self.terminals.finish(job, false, &mut self.transcript)
    }

    async fn plan(&mut self, line: &str) -> Box<PlannedRun> {
        self.terminals.take(RunRequest { command: line.into(), ..RunRequest::default() }, Reply::for_test().0);
        self.step().await.unwrap().0
    }

    /// Starts `line` with a permit for `permitted`, and returns the terminal's id.
    async fn start(&mut self, line: &str, permitted: &str) -> Result<String, String> {
        let permit = permit_for(self.plan(permitted).await.request());
        let run = self.plan(line).await;
        let (reply, answer) = Reply::for_test();
        let path = std::env::vars_os().filter(|(name, _)| name == "PATH").collect();
        let environment = async { Ok(Surroundings::new(path, None)) };
        self.terminals.start(run, permit, environment, reply, &mut self.transcript);
        self.step().await;
        answer.await.map(|answer| answer["terminalId"].as_str().unwrap().into())
    }

    async fn run_to_end(&mut self) {
        while self.transcript.calls().open().next().is_some() {
            self.step().await;
        }
    }
}

#[tokio::test]
async fn a_command_ends_on_its_card_and_the_agent_gets_its_output() {
    let mut bench = Bench::new();
    let id = bench.start("echo hi; exit 3", "echo hi; exit 3").await.unwrap();
    bench.run_to_end().await;
    assert_eq!(bench.transcript.calls().get(0).unwrap().tool().status, ToolStatus::Failed);
    let (reply, answer) = Reply::for_test();
    bench.terminals.serve(&id, TerminalVerb::Output, reply, &mut bench.transcript);
    let exit = json!({ "exitCode": 3, "signal": null });
    assert_eq!(answer.await.unwrap(), json!({ "output": "hi\n", "truncated": false, "exitStatus": exit }));
}

#[tokio::test]
async fn a_permit_for_one_command_starts_no_other() {
    let mut bench = Bench::new();
    assert!(bench.start("touch ran", "touch other").await.unwrap_err().contains("not what was allowed"));
    assert!(!bench.folder.path().join("ran").exists());
}

#[tokio::test]
async fn stop_ends_only_the_commands_after_the_prompt() {
    let mut bench = Bench::new();
    bench.start("sleep 600", "sleep 600").await.unwrap();
    let prompt = bench.transcript.add_message("go".into(), Vec::new());
    bench.start("sleep 601", "sleep 601").await.unwrap();
    bench.terminals.kill_after(prompt);
    bench.step().await;
    assert_eq!(bench.terminals.running(), [0]);
}
