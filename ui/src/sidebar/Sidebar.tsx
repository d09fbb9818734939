import "./sidebar.css";
import { ChevronRight, FolderPlus, Plus, X } from "lucide-react";
import { type JSX, useMemo, useState } from "react";
import { VList } from "virtua";
import { Logo } from "../app/Logo";
import { forgetProject, newThread, openProject, useApp } from "../app/store";
import type { Project, ThreadSummary } from "../backend";
import { IconButton } from "../controls/IconButton";
import { useNow } from "../controls/useNow";
import { ThreadItem } from "./ThreadItem";

type Row = { project: Project; isEmpty: boolean } | { thread: ThreadSummary };

export function Sidebar(): JSX.Element {
  const projects = useApp((app) => app.projects);
  const threads = useApp((app) => app.threads);
  const [folded, setFolded] = useState<string[]>([]);
  const now = useNow(60_000);
  const rows = useMemo(
    () =>
      projects.flatMap((project): Row[] => {
        const own = threads.filter((thread) => thread.cwd === project.path);
        const shown = folded.includes(project.path) ? [] : own;
        return [{ project, isEmpty: own.every((thread) => !thread.title) }, ...shown.map((thread) => ({ thread }))];
      }),
    [projects, threads, folded],
  );

  function projectRow({ path, name }: Project, isEmpty: boolean): JSX.Element {
    const isOpen = !folded.includes(path);
    const toggle = (): void => setFolded(isOpen ? [...folded, path] : folded.filter((each) => each !== path));
    return (
      <div key={path} className="project">
        <button type="button" className="project-name" title={path} aria-expanded={isOpen} onClick={toggle}>
          <ChevronRight className="chevron" />
          <span className="clipped">{name}</span>
        </button>
        {isEmpty && (
          <IconButton
            icon={X}
            label={`Take ${name} off the list`}
            className="on-hover"
            onClick={() => forgetProject(path)}
          />
        )}
        <IconButton
          icon={Plus}
          label={`New thread in ${name}`}
          shortcut="Mod+N"
          data-testid="new-thread"
          onClick={() => newThread(path)}
        />
      </div>
    );
  }

  return (
    <nav className="sidebar" aria-label="Projects and threads">
      <div className="bar">
        <Logo size={20} />
        <strong>Tiller</strong>
        <span className="spacer" />
        <IconButton icon={FolderPlus} label="Open a project" shortcut="Mod+O" onClick={openProject} />
      </div>
      <VList className="sidebar-list" data={rows} itemSize={31}>
        {(row) =>
          "thread" in row ? (
            <ThreadItem key={row.thread.id} thread={row.thread} now={now} />
          ) : (
            projectRow(row.project, row.isEmpty)
          )
        }
      </VList>
    </nav>
  );
}
