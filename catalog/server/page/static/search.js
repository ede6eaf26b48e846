// The search box: a combobox that lists matches as one types.

import { go, query, toNode } from "./address.js";
import { ask, wasGivenUp } from "./api.js";
import { announce, breakable, fill, h } from "./dom.js";
import { badge } from "./parts.js";
import { count, kind } from "./words.js";

const PAUSE = 80; // milliseconds without a key before the server is asked
const SHOWN = 8;

/** Why it matched, where the name does not tell. */
export function reason(match) {
  if (match.matched === "tag") return `tagged ${match.tags.join(", ")}`;
  if (match.matched === "inherited") return `takes data tagged ${match.inherited[0].tag}`;
  if (match.matched === "description") return match.description;
  return { alias: "by another of its names", owner: "by its owner" }[match.matched];
}

function marked(name, text) {
  const at = name.toLowerCase().lastIndexOf(text.toLowerCase());
  if (at < 0) return breakable(name);
  return [
    breakable(name.slice(0, at)),
    /[./]/.test(name[at - 1]) && h("wbr"),
    h("mark", name.slice(at, at + text.length)),
    breakable(name.slice(at + text.length)),
  ];
}

export function startSearch(form) {
  const [input, popup, listbox, note] = ["input", ".popup", "ul", "p"].map((each) =>
    form.querySelector(each),
  );
  let urls = [];
  let active = -1;
  let timer, asking;

  function activate(index) {
    active = index;
    [...listbox.children].forEach((option, n) => option.setAttribute("aria-selected", n === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `match-${index}`);
    listbox.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function offer(options, message) {
    urls = options.map(([url]) => url);
    const option = ([url, content], n) =>
      h("li", { id: `match-${n}`, role: "option", onclick: () => choose(url) }, content);
    fill(listbox, options.map(option));
    fill(note, message);
    listbox.hidden = !options.length;
    popup.hidden = !options.length && !message;
    input.setAttribute("aria-expanded", options.length > 0);
    activate(-1);
  }

  function forget() {
    clearTimeout(timer);
    asking?.abort();
  }

  function close() {
    forget();
    offer([]);
  }

  function choose(url) {
    close();
    input.value = "";
    go(url);
  }

  async function search(text) {
    const { signal } = (asking = new AbortController());
    try {
      const { matches: found } = await ask("search", { text, limit: 3 * SHOWN }, signal);
      if (signal.aborted) return;
      // A test is named after what it tests, and is seldom what is wanted.
      const matches = found
        .toSorted((a, b) => (a.type === "test") - (b.type === "test"))
        .slice(0, SHOWN);
      const options = matches.map((match) => [
        toNode(match),
        [
          h(
            "span",
            h("span.name", marked(match.name, text)),
            h("small", reason(match) ?? match.namespace),
          ),
          badge(kind(match.type)),
        ],
      ]);
      if (found.length > SHOWN) options.push([query({ view: "search", text }), "See all matches"]);
      offer(options, !matches.length && `Nothing matches “${text}”.`);
      announce(count(matches.length, "match", "matches"));
    } catch (error) {
      if (!signal.aborted && !wasGivenUp(error)) offer([], error.message);
    }
  }

  input.addEventListener("input", () => {
    const text = input.value.trim();
    if (!text || text === "tag:") return close();
    forget();
    activate(-1);
    timer = setTimeout(search, PAUSE, text);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    if (!urls.length) input.dispatchEvent(new Event("input"));
    else
      activate(
        event.key === "ArrowDown"
          ? (active + 1) % urls.length
          : (active < 1 ? urls.length : active) - 1,
      );
  });
  input.addEventListener("blur", close);
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (text) choose(urls[active] ?? query({ view: "search", text }));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
    if (event.target.closest("input:not([type=checkbox]), select, dialog")) return;
    event.preventDefault();
    input.focus();
  });
}
