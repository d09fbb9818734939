// Typesets the formulas in rendered Markdown. The typesetter is loaded on first use.

let loaded: typeof import("./typesetter") | undefined;

export function typesetFormulas(fragment: DocumentFragment): void {
  const formulas = [...fragment.querySelectorAll("code.math")];
  if (formulas.length === 0) return;
  // Once it is here, a formula has its size before it is first painted.
  if (loaded) formulas.forEach(loaded.typeset);
  else void import("./typesetter").then((module) => formulas.forEach((loaded = module).typeset));
}
