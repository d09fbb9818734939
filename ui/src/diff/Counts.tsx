import "./diff.css";
import type { JSX } from "react";
import type { FileStat } from "../backend";

export function Counts({ files }: { files: Pick<FileStat, "added" | "removed">[] }): JSX.Element {
  const sum = (side: "added" | "removed"): number => files.reduce((total, file) => total + file[side], 0);
  return (
    <span className="counts mono">
      <span className="good">+{sum("added")}</span> <span className="bad">−{sum("removed")}</span>
    </span>
  );
}
