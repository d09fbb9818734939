import { type JSX, useCallback, useState } from "react";
import { call } from "../backend";
import { Path } from "../controls/Path";
import { Picker } from "../controls/Picker";
import { useAnswer } from "../controls/useAnswer";
import { useThread } from "../thread/context";
import { closeDialog, showFile } from "../workspace/requests";

export function GoToFile(): JSX.Element {
  const threadId = useThread().id;
  const [typed, setTyped] = useState("");
  const [, query = "", line] = /^(.*?)(?::(\d*))?$/.exec(typed.trim()) ?? [];
  const search = useCallback((query: string) => call("files_search", { threadId, query }), [threadId]);
  const { result, error } = useAnswer(query, search);
  const paths = result?.filter((path) => !path.endsWith("/"));
  return (
    <Picker
      title="Go to file"
      placeholder="Go to a file, or to name:line"
      query={typed}
      onQuery={setTyped}
      options={(paths ?? []).map((path) => ({
        key: path,
        content: <Path path={path} />,
        choose: () => showFile(path, Number(line) || undefined),
      }))}
      status={error ?? (paths?.length === 0 ? "No file matches. Ignored files are only in the tree." : "")}
      onClose={closeDialog}
    />
  );
}
