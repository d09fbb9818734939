import { type JSX, type KeyboardEvent, useState } from "react";
import { call } from "../backend";
import { useAttempt } from "../controls/useAttempt";
import { FailureBanner, PageFrame } from "./parts";
import { reload } from "./store";
import { leave, useUnsaved } from "./unsaved";

const EXAMPLE = `{
  "mcpServers": {
    "files": { "command": "my-server", "args": ["--verbose"] },
    "docs": { "url": "https://example.org/mcp" }
  }
}`;

/** `onDone` is given a sentence on each server that was added. */
export function McpPaste({ onDone }: { onDone: (notes?: string[]) => void }): JSX.Element {
  const [text, setText] = useState("");
  const { busy, error, attempt } = useAttempt();
  const hasText = text.trim() !== "";
  useUnsaved(hasText);

  async function add(): Promise<void> {
    const notes = await call("mcp_paste", { text });
    await reload();
    onDone(notes);
  }

  function addOnEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || busy || !hasText) return;
    event.preventDefault();
    void attempt(add);
  }

  const footer = (
    <>
      {error && <FailureBanner message={error} />}
      <div className="row reversed">
        <button type="button" className="button primary" disabled={busy || !hasText} onClick={() => attempt(add)}>
          Add
        </button>
      </div>
    </>
  );
  return (
    <PageFrame title="Paste MCP servers" onBack={() => leave(onDone)} footer={footer}>
      <p className="muted">
        Paste JSON from a README, or from Claude, Cursor, VS Code, Copilot, OpenCode or Zed. Keys and tokens in
        variables and headers are kept out of the file.
      </p>
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the page was opened in order to paste here
        autoFocus
        className="input mono settings-paste"
        aria-label="The servers, as JSON"
        placeholder={EXAMPLE}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={addOnEnter}
      />
    </PageFrame>
  );
}
