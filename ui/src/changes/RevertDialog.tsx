// The preview of a revert, a rewind, or the undoing of one.

import { ChevronRight } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { Virtualizer } from "virtua";
import { create } from "zustand";
import { type ChangedFile, call, callInParts, type Pick, type RevertOutcome, type Scope } from "../backend";
import { Banner } from "../controls/Banner";
import { plural, visible } from "../controls/format";
import { Modal, ModalButtons } from "../controls/Modal";
import { Path } from "../controls/Path";
import { useAttempt } from "../controls/useAttempt";
import { Counts } from "../diff/Counts";
import { DiffView } from "../diff/DiffView";
import { hunksOf } from "../diff/rows";

type Request = {
  threadId: string;
  scope: Scope;
  purpose: "revert" | "rewind" | "undo";
  only?: Pick;
};
type Line = { file: ChangedFile; pick: Pick; outcome: RevertOutcome; checked: boolean; sparesKept: boolean };

const WORDS = {
  revert: { title: "Revert these changes?", verb: "Revert" },
  rewind: { title: "Rewind the files to before this message?", verb: "Rewind" },
  undo: { title: "Undo this restore?", verb: "Restore" },
};
const EFFECTS = {
  created: "Will be deleted.",
  deleted: "Will come back.",
  changed: "",
  renamed: "Gets its old name back.",
  reverted: "",
};

const useRequest = create<{ request: Request | null }>(() => ({ request: null }));

export function previewRevert(request: Request): void {
  useRequest.setState({ request });
}

function close(): void {
  useRequest.setState({ request: null });
}

export function RevertDialog(): JSX.Element | null {
  const request = useRequest((state) => state.request);
  return request && <Preview {...request} />;
}

/** The file, less the hunks that the user has kept. Keeping a hunk marks its file as seen. */
async function unkept({ threadId, scope }: Request, { id, path, status, mark }: ChangedFile): Promise<Pick> {
  if ((status !== "changed" && status !== "renamed") || mark === "unseen" || mark === "kept") return { id, path };
  const { diff, keptHunks } = await callInParts("changes_compare", { threadId, scope, file: { id, path } });
  if (!diff || keptHunks.length === 0) return { id, path };
  return { id, path, hunks: [...hunksOf(diff).keys()].filter((hunk) => !keptHunks.includes(hunk)) };
}

function effectOf({ file, pick, outcome, checked, sparesKept }: Line): string {
  if (outcome.why) return checked ? "Loses the edits made since." : "Stays as it is.";
  if (sparesKept) return `Leaves ${file.oldPath ? "its new name and " : ""}the hunks that you kept.`;
  const whole = pick.hunks ? "" : EFFECTS[file.status];
  const merged = `${file.oldPath ? whole : ""} Keeps the edits made since.`.trim();
  const effect = outcome.status === "merged" ? merged : whole;
  if (file.mark !== "kept") return effect;
  return checked ? `${effect || "Will be taken back."} You had kept it.` : "You chose to keep this.";
}

async function preview(request: Request): Promise<Line[]> {
  const { threadId, scope, purpose, only } = request;
  const listed = await call("changes_list", { threadId, scope });
  const files = listed.filter(({ id, status }) => status !== "reverted" && (!only || id === only.id));
  const picks: Pick[] = [];
  for (const file of files) {
    if (only?.hunks) picks.push(only);
    else picks.push(purpose === "revert" ? await unkept(request, file) : { id: file.id, path: file.path });
  }
  const outcomes = await call("changes_preview", { threadId, scope, files: picks });
  return files.flatMap((file, index) => {
    const pick = picks[index];
    const outcome = outcomes[index];
    if (!pick || !outcome || outcome.status === "alreadyThere") return [];
    const checked = !outcome.why && !file.doubt && !(file.mark === "kept" && purpose === "revert");
    return [{ file, pick, outcome, checked, sparesKept: !only?.hunks && pick.hunks !== undefined }];
  });
}

function Preview(request: Request): JSX.Element {
  const { threadId, scope, purpose } = request;
  const [lines, setLines] = useState<Line[] | null>(null);
  const [note, setNote] = useState("");
  const { busy, error, attempt } = useAttempt();
  useEffect(() => void attempt(() => preview(request).then(setLines)), []);
  const chosen = lines?.filter((line) => line.checked) ?? [];
  const { title, verb } = WORDS[purpose];

  async function run(): Promise<void> {
    const files = chosen.map(({ pick, outcome }) => ({ ...pick, overwrite: outcome.status === "conflict" }));
    const left = (await call("changes_revert", { threadId, scope, files })).filter((outcome) => outcome.why);
    if (!left[0]) return close();
    setNote(`${plural(left.length, "file")} had to be left. ${left[0].path}: ${left[0].why}`);
    setLines(await preview(request));
  }

  const toggle = (line: Line): void =>
    setLines(lines?.map((each) => (each === line ? { ...line, checked: !line.checked } : each)) ?? null);
  return (
    <Modal title={title} className="revert" onClose={close}>
      <div className="stack">
        <p className="muted">
          {lines?.length === 0
            ? "The files are that way already."
            : "What you have written since is kept, and this can be undone."}
        </p>
        <div className="revert-files">
          <Virtualizer data={lines ?? []}>
            {(line) => <FileLine key={line.file.id} request={request} line={line} onToggle={() => toggle(line)} />}
          </Virtualizer>
        </div>
        {(error ?? note) && <Banner level="error" text={error ?? note} />}
        <ModalButtons onCancel={close}>
          <button
            type="button"
            className="button primary"
            data-testid="confirm-revert"
            disabled={busy || chosen.length === 0}
            onClick={() => attempt(run)}
          >
            {verb} {plural(chosen.length, "file")}
          </button>
        </ModalButtons>
      </div>
    </Modal>
  );
}

function FileLine({ request, line, onToggle }: { request: Request; line: Line; onToggle: () => void }): JSX.Element {
  const { file, pick, outcome, checked } = line;
  const [diff, setDiff] = useState(outcome.conflict);
  const forced =
    file.oldPath && !pick.hunks ? `replace it with ${visible(file.oldPath)} as that was` : "overwrite it like this";
  const warning = outcome.status === "conflict" ? `${outcome.why} Tick it to ${forced}.` : (outcome.why ?? file.doubt);
  async function toggleDiff(): Promise<void> {
    const { threadId, scope } = request;
    setDiff(diff ? null : (outcome.conflict ?? (await call("changes_compare", { threadId, scope, file: pick })).diff));
  }
  return (
    <div className="revert-file" data-testid="revert-file" data-path={file.path}>
      <div className="row">
        <label className="row spacer">
          <input type="checkbox" checked={checked} disabled={outcome.status === "left"} onChange={onToggle} />
          <Path path={file.path} />
          <span className="muted small">{effectOf(line)}</span>
        </label>
        {file.added + file.removed > 0 && (
          <button
            type="button"
            className="disclosure"
            title="Show the change that is taken back"
            aria-expanded={diff !== null}
            onClick={toggleDiff}
          >
            <Counts files={[file]} /> <ChevronRight className="chevron" />
          </button>
        )}
      </div>
      {warning && <p className="warn small">{warning}</p>}
      {diff && (
        <div className="card">
          <DiffView diff={diff} />
        </div>
      )}
    </div>
  );
}
