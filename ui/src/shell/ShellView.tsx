// One of the user's terminals. The service runs it, and this only draws it and passes on the keys.

import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type ITheme, Terminal } from "@xterm/xterm";
import { type JSX, useEffect, useEffectEvent, useRef } from "react";
import { call } from "../backend";
import { matches } from "../controls/keys";
import { report } from "../controls/toasts";
import { ADD_TO_MESSAGE_KEY } from "../workspace/message";
import { TERMINAL_KEY } from "../workspace/panel";
import { ShellLink } from "./ShellLink";

/** The shell does not get these. The first is the keyboard's way out. */
const FOR_THE_PAGE = [TERMINAL_KEY, ADD_TO_MESSAGE_KEY, "Mod+Shift+P", "Mod+Shift+V"];
const THEME_EVERY_MS = 1000;

type Props = {
  id: string;
  /** It was started just now, so what it asks of the terminal still waits for an answer. */
  isNew: boolean;
  takesFocus: boolean;
  onSelection: (text: string) => void;
  onEnd: () => void;
};

export function ShellView({ id, isNew, takesFocus, onSelection, onEnd }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const shown = useRef<Terminal>(undefined);
  const select = useEffectEvent(onSelection);
  const end = useEffectEvent(onEnd);
  useEffect(() => {
    if (!box.current) return;
    const { terminal, close } = openTerminal(box.current);
    shown.current = terminal;
    const link = new ShellLink(id, terminal);
    terminal.onSelectionChange(() => select(terminal.getSelection()));
    void link.follow(isNew).then((hasEnded) => hasEnded && end(), report);
    return () => {
      link.close();
      close();
      select("");
    };
  }, [id]);
  useEffect(() => void (takesFocus && shown.current?.focus()), [takesFocus]);
  return <div ref={box} className="shell mono" data-testid="shell" />;
}

function themeOf(box: HTMLElement): ITheme {
  const { color, backgroundColor } = getComputedStyle(box);
  return {
    foreground: color,
    cursor: color,
    cursorAccent: backgroundColor,
    background: backgroundColor,
    selectionBackground: "#58bfd260",
  };
}

function openTerminal(box: HTMLElement): { terminal: Terminal; close: () => void } {
  // A server that listens on every address prints one that cannot be visited.
  const activate = (_: unknown, url: string): void =>
    void call("open_link", { url: url.replace(/^(https?:\/\/)0\.0\.0\.0/, "$1localhost") });
  const terminal = new Terminal({
    fontFamily: getComputedStyle(box).fontFamily,
    fontSize: 12,
    lineHeight: 1.15,
    scrollback: 10_000,
    theme: themeOf(box),
    minimumContrastRatio: 4.5,
    linkHandler: { activate },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.loadAddon(new WebLinksAddon(activate));
  terminal.attachCustomKeyEventHandler((event) => {
    if (!matches(event, "Mod+Shift+C")) return !FOR_THE_PAGE.some((shortcut) => matches(event, shortcut));
    event.preventDefault();
    if (event.type === "keydown") void navigator.clipboard.writeText(terminal.getSelection());
    return false;
  });
  terminal.open(box);
  fit.fit();
  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(box);
  // The theme can change in the settings, in the desktop or with the window's own frame, and no one event tells.
  const themes = setInterval(() => {
    if (terminal.options.theme?.background !== themeOf(box).background) terminal.options.theme = themeOf(box);
  }, THEME_EVERY_MS);
  function close(): void {
    clearInterval(themes);
    sizes.disconnect();
    terminal.dispose();
  }
  return { terminal, close };
}
