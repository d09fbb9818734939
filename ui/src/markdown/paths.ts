// Telling the name of a file, with its line, from other code and other links.

type FileLocation = { path: string; line?: number };

const PREFIX = "#file:";
const LONGEST = 500;
/** Such as `:12`, `:12:4`, `:12-20` and `#L12-L20`. */
const LINE = /(?::|#L)(\d{1,9})(?:[:C]\d+)?(?:[-–]L?\d+)?$/;
const FILE_NAME = /^(?:[A-Za-z]:)?[\p{L}\p{N}_.@+~/\\[\]-]*[\p{L}\p{N}_\]]\.[A-Za-z][A-Za-z\d]{0,9}$/u;
/** A name with no folder or line is a file only with one of these endings: `main.rs`, but not `console.log`. */
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|rs|py|go|rb|java|kt|swift|cs|cpp|cc|hpp|php|sh|sql|s?css|html|vue|md|toml|ya?ml|txt)$|^(?:package|tsconfig)\.json$/;

function split(text: string): FileLocation {
  const line = LINE.exec(text);
  return line ? { path: text.slice(0, line.index), line: Number(line[1]) } : { path: text };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A percent sign that stands for itself.
  }
}

export function locationInCode(code: string): FileLocation | undefined {
  if (code.length > LONGEST) return undefined;
  const file = split(code);
  const isFile = FILE_NAME.test(file.path) && (file.line || /[/\\]/.test(file.path) || EXTENSION.test(file.path));
  return isFile ? file : undefined;
}

export function locationInLink(url: string): FileLocation | undefined {
  const file = split(url.replace(/^file:(?:\/\/(?:localhost(?=\/))?)?(\/(?=[A-Za-z]:))?/i, ""));
  const isElsewhere = /^([a-z][a-z\d+.-]+:|\/\/|#|$)/i.test(file.path);
  return isElsewhere ? undefined : { ...file, path: decoded(file.path.replace(/#.*/, "")) };
}

/** An address that leads nowhere if it is followed, and that `locationOf` reads back. */
export function linkTo({ path, line }: FileLocation): string {
  return `${PREFIX}${encodeURIComponent(path)}${line ? `:${line}` : ""}`;
}

export function locationOf(url: string): FileLocation | undefined {
  if (!url.startsWith(PREFIX)) return undefined;
  const file = split(url.slice(PREFIX.length));
  return { ...file, path: decoded(file.path) };
}
