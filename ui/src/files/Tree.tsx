import { ChevronRight } from "lucide-react";
import { type JSX, type KeyboardEvent, useEffect, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { reveal } from "../controls/scroll";
import { type TreeRow, useTree } from "./useTree";

const ROW_PX = 26;
const INDENT_PX = 12;
const ACTIVE = "active-tree-row";

export function Tree({ shown, onPick }: { shown: string | undefined; onPick: (path: string) => void }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { rows, problem, toggle } = useTree(shown);
  const [cursor, setCursor] = useState(shown);
  useEffect(() => setCursor(shown), [shown]);
  const active = Math.max(
    0,
    rows.findIndex(({ path }) => path === cursor || path === `${cursor}/`),
  );
  useEffect(() => {
    if (scroller.current && list.current && active > 0) reveal(scroller.current, list.current, active);
    else scroller.current?.scrollTo(0, 0);
  }, [active]);

  function choose({ path, isFolder }: TreeRow): void {
    setCursor(path);
    if (isFolder) toggle(path);
    else onPick(path);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const goTo = (index: number): void => setCursor(rows[index]?.path ?? row.path);
    const keys: Record<string, () => void> = {
      ArrowDown: () => goTo(active + 1),
      ArrowUp: () => goTo(active - 1),
      Home: () => goTo(0),
      End: () => goTo(rows.length - 1),
      ArrowRight: () => (row.isFolder && !row.isOpen ? choose(row) : goTo(active + 1)),
      ArrowLeft: () =>
        row.isOpen ? choose(row) : goTo(rows.findLastIndex(({ depth }, at) => at < active && depth < row.depth)),
      Enter: () => choose(row),
      " ": () => choose(row),
    };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  }

  const draw = (row: TreeRow, index: number): JSX.Element => (
    // biome-ignore lint/a11y: the keyboard stays on the tree, which names the active row
    <div
      key={row.path}
      id={index === active ? ACTIVE : undefined}
      role="treeitem"
      className="row"
      title={visible(row.problem ?? row.path)}
      style={{ paddingLeft: 6 + row.depth * INDENT_PX }}
      aria-level={row.depth + 1}
      aria-expanded={row.isFolder ? row.isOpen : undefined}
      aria-selected={row.path === shown}
      data-path={row.path}
      onClick={() => choose(row)}
    >
      {row.isFolder ? <ChevronRight className="chevron" /> : <span className="mark" />}
      <span className={row.isIgnored ? "clipped faint" : "clipped"}>{visible(row.name)}</span>
      {row.problem && <span className="bad small clipped">{visible(row.problem)}</span>}
    </div>
  );

  return (
    <div className="file-tree">
      {problem && <Banner level="error" text={problem} />}
      <div
        ref={scroller}
        className="virtual-list"
        role="tree"
        aria-label="Files"
        aria-activedescendant={rows.length > 0 ? ACTIVE : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <Virtualizer ref={list} data={rows} itemSize={ROW_PX} keepMounted={rows.length > 0 ? [active] : []}>
          {draw}
        </Virtualizer>
      </div>
    </div>
  );
}
