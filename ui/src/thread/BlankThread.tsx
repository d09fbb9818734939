import type { JSX } from "react";
import { Logo } from "../app/Logo";
import { useModelTitle } from "../app/store";
import { baseName } from "../controls/format";
import { useView } from "./context";

export function BlankThread(): JSX.Element {
  const { cwd, model } = useView((view) => view.state.summary);
  const agent = useModelTitle(model);
  return (
    <div className="empty">
      <Logo />
      <h2>What shall we do in {baseName(cwd)}?</h2>
      <p>{model ? `Write below, and ${agent} starts in this folder.` : "Choose an agent below, then write to it."}</p>
    </div>
  );
}
