import { type JSX, type KeyboardEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useMenuAction } from "../controls/menus";
import { usePassingState } from "../controls/passing";
import { reveal } from "../controls/scroll";
import { useNow } from "../controls/useNow";
import { useLayout } from "../preferences/layout";
import { showRace, showThread } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";
import { useProjects } from "../workspace/projects";
import { useThreads } from "../workspace/threads";
import { GroupItem } from "./GroupItem";
import { RaceItem } from "./RaceItem";
import { ARCHIVED, groupsOf, type Row, rowsOf } from "./rows";
import { ThreadItem } from "./ThreadItem";

/** While it is hidden, the keys that go up and down it still work. */
export function ThreadList({ isHidden }: { isHidden: boolean }): JSX.Element | null {
  const projects = useProjects((state) => state.projects);
  const threads = useThreads((state) => state.threads);
  const openId = useOnScreen((state) => state.open?.id ?? state.raceId ?? undefined);
  const folded = useLayout((layout) => layout.folded);
  const [whole, setWhole] = useState<string[]>([]);
  usePassingState(whole.length > 0);
  const now = useNow(60_000);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const groups = useMemo(() => groupsOf(projects, threads), [projects, threads]);
  const rows = useMemo(() => rowsOf(groups, { folded, whole, openId }), [groups, folded, whole, openId]);

  const openRow = rows.findIndex((row) => openId !== undefined && idOf(row) === openId);
  const listedId = openRow < 0 ? undefined : openId;
  const revealOpen = useEffectEvent(() => {
    if (scroller.current && list.current) reveal(scroller.current, list.current, openRow);
  });
  useEffect(() => {
    if (listedId) revealOpen();
  }, [listedId]);

  async function step(by: 1 | -1): Promise<void> {
    const places = rows.filter(idOf);
    const here = places.findIndex((row) => idOf(row) === openId);
    const next = places.at((here < 0 ? Math.min(by, 0) : here + by) % places.length);
    if (next?.type === "thread") await showThread(next.thread.id);
    if (next?.type === "race") await showRace(next.race.id);
  }
  useMenuAction("go.next", () => step(1));
  useMenuAction("go.previous", () => step(-1));

  function toggle(key: string, isOpen: boolean): void {
    const without = (keys: string[]): string[] => keys.filter((each) => each !== key);
    setWhole(key === ARCHIVED && !isOpen ? [...whole, key] : without(whole));
    if (key !== ARCHIVED) useLayout.setState({ folded: isOpen ? [...folded, key] : without(folded) });
  }

  function draw(row: Row): JSX.Element {
    if (row.type === "thread") return <ThreadItem key={row.thread.id} thread={row.thread} now={now} />;
    const { key } = row.group;
    if (row.type === "race") return <RaceItem key={`${key} ${row.race.id}`} race={row.race} />;
    if (row.type === "group") return <GroupItem key={key} {...row} onToggle={() => toggle(key, row.isOpen)} />;
    return (
      <button
        key={`more ${key}`}
        type="button"
        className="sidebar-more"
        data-row
        onClick={() => setWhole([...whole, key])}
      >
        Show {row.hidden.toLocaleString("en")} more
      </button>
    );
  }

  if (isHidden) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only takes the arrow keys from the rows within
    <div ref={scroller} className="sidebar-list virtual-list" onKeyDown={moveFocus}>
      <Virtualizer ref={list} data={rows} itemSize={31}>
        {draw}
      </Virtualizer>
    </div>
  );
}

function idOf(row: Row): string | undefined {
  return row.type === "thread" ? row.thread.id : row.type === "race" ? row.race.id : undefined;
}

function moveFocus(event: KeyboardEvent): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-row]")];
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const index = rows.indexOf(event.target as HTMLElement);
  if (!by || index < 0) return;
  event.preventDefault();
  rows[index + by]?.focus();
}
