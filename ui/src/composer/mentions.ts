// How a path is written after `@`, and which of them a few typed letters stand for.

/** Fewer letters begin some name in any project. */
const LEAST_MEANT = 3;

export function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

/** A file in the project goes by its short path. */
export function mentionFrom(project: string, path: string): string {
  const isInside = path.startsWith(project) && /[\\/]/.test(path.charAt(project.length));
  return mention(isInside ? path.slice(project.length + 1) : path);
}

/**
 * Whether `typed` is made of the beginnings of the path's words, as `ctot` is of `cart/total.js`.
 * The picker matches any letters in order, so it finds some file for a person's name too.
 */
export function abbreviates(typed: string, path: string): boolean {
  const letters = [...path];
  const beginsWord = (at: number): boolean =>
    at === 0 || /[^\p{L}\p{N}]|\p{Ll}\p{Lu}/u.test(`${letters[at - 1]}${letters[at]}`);
  let ends = [-1];
  for (const wanted of typed.toLowerCase()) {
    const follows = (at: number): boolean => ends.includes(at - 1) || (beginsWord(at) && at > (ends[0] ?? Infinity));
    ends = letters.flatMap((letter, at) => (letter.toLowerCase() === wanted && follows(at) ? [at] : []));
  }
  return typed.length >= LEAST_MEANT && ends.length > 0;
}
