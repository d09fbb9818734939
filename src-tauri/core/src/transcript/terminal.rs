//! A command's output on its card, whether Tiller runs the command or the agent reports it in `_meta`.

use serde_json::Value;

use super::Call;
use crate::model::{Batch, Lenient, Part, Screen, Terminal, TerminalExit};

/// This much of the end of a command's output is stored.
pub(super) const STORED_BYTES: usize = 256 << 10;

impl Call {
    pub fn print(&mut self, text: &str, batch: &mut Batch) {
        if text.is_empty() {
            return;
        }
        self.tool.terminal.get_or_insert_default();
        self.screen.push(text);
        let kept = self.screen.since(0);
        match batch.parts.get_mut(&(self.id, "screen")) {
            // Many small chunks in one batch must not each copy the whole output.
            Some(Part::Screen(pending)) if pending.text.len() + text.len() == kept.len() => pending.text.push_str(text),
            _ => self.set_part(Part::Screen(Screen { text: kept.into(), cut: self.screen.is_cut() }), batch),
        }
    }

    pub fn exited(&mut self, exit: TerminalExit) {
        self.tool.terminal = Some(Terminal { exit: Some(exit) });
    }

    pub(super) fn absorb_terminal(&mut self, meta: &Value, batch: &mut Batch) {
        if let Some(data) = ["terminal_output_delta", "terminal_output"].iter().find_map(|key| meta[key].str_at("data"))
        {
            self.print(data, batch);
        }
        if let Some(exit) = meta.get("terminal_exit").filter(|exit| exit.is_object()) {
            self.exited(TerminalExit { code: exit.parse_at("exit_code"), signal: exit.string_at("signal") });
        }
    }
}
