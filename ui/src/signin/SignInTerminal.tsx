import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { type JSX, useEffect, useRef } from "react";
import { call } from "../backend";

export default function SignInTerminal({ threadId }: { threadId: string }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!box.current) return;
    const { fontFamily, color, backgroundColor } = getComputedStyle(box.current);
    const terminal = new Terminal({
      fontFamily,
      fontSize: 12,
      theme: { foreground: color, cursor: color, background: backgroundColor },
      minimumContrastRatio: 4.5,
      linkHandler: { activate: (_, url) => void call("open_link", { url }) },
    });
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(box.current);
    let live = true;
    // A call fails once the sign-in has ended. The panel shows the reason, so the error is dropped here.
    const whileLive = (work: Promise<unknown>): unknown => work.catch(() => (live = false));
    let typing: unknown;
    terminal.onData((text) => {
      typing = Promise.resolve(typing).then(() => live && whileLive(call("sign_in_write", { threadId, text })));
    });
    terminal.onResize(({ cols, rows }) => whileLive(call("sign_in_resize", { threadId, columns: cols, rows })));
    const sizes = new ResizeObserver(() => fit.fit());
    sizes.observe(box.current);
    terminal.focus();
    async function follow(): Promise<void> {
      for (let from = 0; live; ) {
        const { text, next, ended } = await call("sign_in_read", { threadId, from });
        if (live) terminal.write(text);
        from = next;
        live &&= !ended;
      }
    }
    whileLive(follow());
    return () => {
      live = false;
      sizes.disconnect();
      terminal.dispose();
    };
  }, [threadId]);
  return <div ref={box} className="sign-in-terminal mono" data-testid="sign-in-terminal" />;
}
