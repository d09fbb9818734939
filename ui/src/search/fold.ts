/** Drops case and accents as the core's search does, so that the page marks what the core found. */
export function fold(text: string): string {
  return text
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("ς", "σ")
    .replace(/\s/g, " ");
}
