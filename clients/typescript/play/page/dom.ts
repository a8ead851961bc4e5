export function element<Kind extends HTMLElement>(selector: string, kind: new () => Kind): Kind {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return found;
}

export const find = (selector: string): HTMLElement => element(selector, HTMLElement);

/** Leaves an unchanged text alone, so that a screen reader does not say it again. */
export function setText(selector: string, text: string): void {
  const target = find(selector);
  if (target.textContent !== text) target.textContent = text;
}
