// The keys from the first shortcut on. Where they belong is known only once the living page has acted on that.

const EDITING_KEY = /^([acvxyz]|Arrow\w+|Backspace|Delete|Home|End|Insert)$/i;
const MODIFIER = /^(Control|Meta|Shift|Alt|AltGraph|CapsLock|Dead|Process)$/;
const DELETIONS: Record<string, string> = { Backspace: "delete", Delete: "forwardDelete" };

export class TypeAhead {
  readonly #keys: KeyboardEventInit[] = [];
  readonly #listening = new AbortController();
  #mayBegin = true;

  constructor() {
    addEventListener("keydown", (event) => this.#keep(event), { capture: true, signal: this.#listening.signal });
  }

  /** Keys that come meanwhile wait their turn. `press` resolves once a key that is no text has taken effect. */
  async replay(press: (key: KeyboardEventInit) => Promise<void>): Promise<void> {
    this.#mayBegin = false;
    for (let key = this.#keys[0]; key; key = this.#keys[0]) {
      const [text, deletion] = [textOf(key), DELETIONS[key.key ?? ""]];
      if (text) document.execCommand("insertText", false, text);
      else if (deletion) document.execCommand(deletion);
      else await press(key);
      this.#keys.shift();
    }
    this.#listening.abort();
  }

  /** Returns the text among the keys. */
  abandon(): string {
    this.#listening.abort();
    return this.#keys.splice(0).map(textOf).join("");
  }

  #keep(event: KeyboardEvent): void {
    const { key, code, ctrlKey, metaKey, altKey, shiftKey, target } = event;
    const isChord = (ctrlKey || metaKey) && !altKey;
    if (!event.isTrusted || event.isComposing || MODIFIER.test(key) || (isChord && EDITING_KEY.test(key))) return;
    const recalls = key === "ArrowUp" && target instanceof HTMLTextAreaElement && !target.value;
    const begins = this.#mayBegin && (isChord || recalls || /^(Tab|F\d+)$/.test(key));
    if (!begins && this.#keys.length === 0) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const kept = { key, code, ctrlKey, metaKey, altKey, shiftKey };
    if (!event.repeat || textOf(kept) || key in DELETIONS) this.#keys.push(kept);
  }
}

/** Windows reports AltGr as Ctrl and Alt. */
function textOf({ key = "", ctrlKey, metaKey, altKey, shiftKey }: KeyboardEventInit): string {
  if (metaKey || ctrlKey !== altKey) return "";
  if (key === "Enter") return shiftKey ? "\n" : "";
  return [...key].length === 1 ? key : "";
}
