// What an agent said or thought. Of a huge text only the two ends have been read, until the reader asks for more.

import { type JSX, useState } from "react";
import { call } from "../backend";
import { Markdown, More } from "../markdown/Markdown";
import { useThread, useView } from "../thread/context";

export function AgentText({ id, text, growing }: { id: number; text: string; growing: boolean }): JSX.Element {
  const thread = useThread();
  const cut = useView((view) => view.entries.get(id)?.cut);
  const [isReading, setReading] = useState(false);
  const [wantsMore, setWantsMore] = useState(false);
  if (!cut) return <Markdown text={text} growing={growing} showsMore={wantsMore} />;
  async function showMore(): Promise<void> {
    setWantsMore(true);
    setReading(true);
    await thread.readWhole(id).finally(() => setReading(false));
  }
  return (
    <div className="excerpt" data-splits-code={cut.splitsCode}>
      <Markdown text={cut.head} />
      <div className="markdown">
        {isReading ? (
          <p className="faint more">Reading the rest…</p>
        ) : (
          <More characters={cut.folded} onClick={showMore} />
        )}
      </div>
      <Markdown text={text} growing={growing} />
    </div>
  );
}

export async function wholeText(threadId: string, id: number): Promise<string> {
  const [entry] = (await call("thread_page", { threadId, from: id, count: 1 })).entries;
  return entry && "text" in entry ? entry.text : "";
}
