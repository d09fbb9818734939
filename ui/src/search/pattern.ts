/** Matches the text as it is written, in any case. Its one group lets `split` keep the matches. */
export function patternOf(text: string): RegExp | undefined {
  return text ? new RegExp(`(${text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")})`, "iu") : undefined;
}
