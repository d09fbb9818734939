// Telling the name of a file, with its line, from other code and other links.

type Place = { path: string; line?: number };

const PREFIX = "#file:";
const LONGEST = 500;
/** Such as `:12`, `:12:4`, `:12-20` and `#L12-L20`. */
const LINE = /(?::|#L)(\d{1,9})(?:[:C]\d+)?(?:[-–]L?\d+)?$/;
const FILE_NAME = /^(?:[A-Za-z]:)?[\p{L}\p{N}_.@+~/\\[\]-]*[\p{L}\p{N}_\]]\.[A-Za-z][A-Za-z\d]{0,9}$/u;
/** Without a folder or a line, only these tell `main.rs` from `console.log`. */
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|rs|py|go|rb|java|kt|swift|cs|cpp|cc|hpp|php|sh|sql|s?css|html|vue|md|toml|ya?ml|txt)$|^(?:package|tsconfig)\.json$/;

function split(text: string): Place {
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

export function placeInCode(code: string): Place | undefined {
  if (code.length > LONGEST) return undefined;
  const place = split(code);
  const isFile = FILE_NAME.test(place.path) && (place.line || /[/\\]/.test(place.path) || EXTENSION.test(place.path));
  return isFile ? place : undefined;
}

export function placeInLink(url: string): Place | undefined {
  const place = split(url.replace(/^file:\/\/(\/(?=[A-Za-z]:))?/, ""));
  const isElsewhere = /^([a-z][a-z\d+.-]+:|\/\/|#|$)/i.test(place.path);
  return isElsewhere ? undefined : { ...place, path: decoded(place.path.replace(/#.*/, "")) };
}

/** An address that leads nowhere if it is followed, and that `placeOf` reads back. */
export function linkTo({ path, line }: Place): string {
  return `${PREFIX}${encodeURIComponent(path)}${line ? `:${line}` : ""}`;
}

export function placeOf(url: string): Place | undefined {
  if (!url.startsWith(PREFIX)) return undefined;
  const place = split(url.slice(PREFIX.length));
  return { ...place, path: decoded(place.path) };
}
