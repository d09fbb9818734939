import { X } from "lucide-react";
import type { JSX } from "react";
import { call } from "../backend";
import { useAction } from "../controls/actions";
import { IconButton } from "../controls/IconButton";
import { useThread } from "../thread/context";

const TITLE = "Stop allowing all edits in this thread";

/** Shown for as long as the user's "Allow all edits" holds. */
export function AskAgain(): JSX.Element {
  const threadId = useThread().id;
  const askAgain = (): Promise<null> => call("edits_ask_again", { threadId });
  useAction({ id: "edits.askAgain", title: TITLE }, askAgain);
  return <IconButton icon={X} label={TITLE} data-testid="ask-again" onClick={askAgain} />;
}
