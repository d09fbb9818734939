import { Check, Copy } from "lucide-react";
import { type JSX, useState } from "react";
import { IconButton } from "./IconButton";

export const COPIED_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return <IconButton icon={copied ? Check : Copy} label={copied ? "Copied" : label} className="copy" onClick={copy} />;
}
