import { Check, Copy } from "lucide-react";
import { type JSX, useState } from "react";
import { IconButton } from "./IconButton";

export const COPIED_MS = 1500;

export function CopyButton({ text, label }: { text: string | (() => Promise<string>); label: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    if (typeof text === "string") await navigator.clipboard.writeText(text);
    else await copyOnceRead(text());
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return <IconButton icon={copied ? Check : Copy} label={copied ? "Copied" : label} className="copy" onClick={copy} />;
}

/** WebKit lets a page copy only while it handles the click, so the text is promised then. */
function copyOnceRead(text: Promise<string>): Promise<void> {
  const type = "text/plain";
  return navigator.clipboard.write([new ClipboardItem({ [type]: text.then((read) => new Blob([read], { type })) })]);
}
