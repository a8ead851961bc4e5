// Finding and making elements. Text only ever goes in as text.

/**
 * @template {HTMLElement} T
 * @param {string} id @param {new () => T} type @returns {T}
 */
export function typedElement(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no #${id}`);
  return found;
}

/** @param {string} id */
export function element(id) {
  return typedElement(id, HTMLElement);
}

/** @param {Element} target @param {string} text The same text again keeps a reader's selection. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id @param {() => void} action */
export function onClick(id, action) {
  element(id).addEventListener("click", action);
}

/** @param {HTMLElement} list A `dl`. @param {string[][]} facts Names and values; "" is left out. */
export function setFacts(list, facts) {
  const texts = facts.filter(([, value]) => value).flat();
  if (list.children.length !== texts.length) {
    list.replaceChildren(...texts.map((_, i) => make(i % 2 ? "dd" : "dt", "")));
  }
  texts.forEach((text, i) => setText(list.children[i], text));
}
