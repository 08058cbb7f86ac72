// Builds elements. A string always becomes a text node or an attribute's value, never markup.

const SVG = "http://www.w3.org/2000/svg";
let serial = 0;

/** `h("a.card.wide", {href, onclick}, ...children)`. Children may be nested arrays, or absent. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, rest);
}

/** A child that is there already is not moved, so it keeps its focus and its scroll position. */
export function fill(element, ...children) {
  const present = children.flat(Infinity).filter(Boolean);
  const nodes = new Set(present.map((child) => (child instanceof Node ? child : new Text(child))));
  for (const node of [...element.childNodes]) if (!nodes.has(node)) node.remove();
  let next = element.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
  return element;
}

/** Like `fill`, but the focus moves to the new element that has the old one's `data-key`. */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  fill(element, ...children);
  if (!focused || focused.isConnected) return;
  const heir = element.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`);
  (heir ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

export function uniqueId() {
  return `id-${++serial}`;
}

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || (value === false && !name.startsWith("aria-"))) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(element, value);
    else element.setAttribute(name, value);
  }
  return fill(element, rest);
}
