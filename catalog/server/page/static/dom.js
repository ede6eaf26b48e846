// Making elements. A string always becomes text, never markup.

/** `h("p.note", {title, onclick}, ...children)`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (tag === "button") element.type = "button";
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces the children. Lists are flattened, and null, false and "" are left out. */
export function fill(element, ...children) {
  const kept = children
    .flat(Infinity)
    .filter((each) => each != null && each !== false && each !== "");
  element.replaceChildren(...kept);
  return element;
}

export const joined = (items, between = ", ") =>
  items.map((each, n) => (n ? [between, each] : each));

/** A name may break after each of its parts, and a long part after each of its words. */
export function breakable(name) {
  const parts = name
    .split(/(?<=[./@])/)
    .flatMap((part) => (part.length > 30 ? part.split(/(?<=_)/) : part));
  return parts.map((part, n) => [n > 0 && h("wbr"), part]);
}

/** Tells a screen reader of a change that moves no focus. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}
