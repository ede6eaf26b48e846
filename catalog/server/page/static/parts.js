// What several views are built from.

import { here, query, toDataset, toJob } from "./address.js";
import { download, wasGivenUp } from "./api.js";
import { announce, breakable, fill, h, joined } from "./dom.js";
import { ago, count, moment, number } from "./words.js";

const TROUBLES = {
  0: "The server does not answer",
  400: "That cannot be answered",
  401: "This catalog needs a token",
  403: "You may not see this",
  404: "Not found",
  503: "The catalog is away for the moment",
};

/** A name that is unknown, or that several things have, is best looked for. */
function wayOut({ status }) {
  const { namespace, dataset, job } = here();
  const text = dataset ?? job;
  return (
    text &&
    (status === 404 || !namespace) &&
    action(query({ view: "search", text }), `Search for “${text}”`)
  );
}

export const failure = (error, retry) =>
  h(
    "div.empty.failure",
    { role: "alert" },
    h("h2", TROUBLES[error.status] ?? "Something went wrong"),
    h("p", error.message),
    error.status === 400 || error.status === 404
      ? wayOut(error)
      : h("button", { onclick: retry }, "Try again"),
  );

export const loading = () => h("p.loading", "Loading…");

/** An element whose `load(make)` shows what `make(signal)` resolves to. Only the latest counts. */
export function slot(selector = "div.stack") {
  const element = h(selector);
  let latest = null;
  element.load = async (make) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    element.setAttribute("aria-busy", true);
    if (!element.firstChild) fill(element, loading());
    let content;
    try {
      content = await make(signal);
    } catch (error) {
      if (wasGivenUp(error)) return;
      if (error.status === undefined && !signal.aborted) reportError(error);
      content = failure(error, () => element.load(make));
    }
    if (signal.aborted) return;
    refill(element, content);
    element.setAttribute("aria-busy", false);
    dispatchEvent(new Event("loaded"));
  };
  return element;
}

/** Fills an element anew. Focus goes to the control of the same name, and is never just lost. */
export function refill(element, ...content) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  fill(element, content);
  if (!focused || focused === document.activeElement) return;
  const controls = [...element.querySelectorAll("a, button:enabled")];
  const twin = controls.find((each) => each.textContent === focused.textContent);
  const heir = focused.isConnected ? focused : (twin ?? element);
  if (heir === element && !element.hasAttribute("tabindex")) element.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

export function loaded(make, selector) {
  const element = slot(selector);
  element.load(make);
  return element;
}

export const empty = (title, ...more) => h("div.empty", h("h2", title), more);
export const card = (title, ...content) => h("section.card", h("h2", title), content);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const link = (href, ...text) => h("a", { href }, text);
export const action = (href, text) => h("a.button", { href }, text);
export const datasetLink = ({ namespace, name }) =>
  link(toDataset(namespace, name), breakable(name));
export const jobLink = ({ namespace, name }) => link(toJob(namespace, name), breakable(name));
export const owners = (names) => joined(names.map(breakable));
export const tag = (name) =>
  h("a.badge.tag", { href: query({ view: "search", text: `tag:${name}` }) }, name);
export const when = (time) => time && h("time", { datetime: time, title: moment(time) }, ago(time));
export const code = (text) => h("pre", { tabindex: 0 }, text);
export const folded = (title, ...content) => h("details", h("summary", title), content);

export function value(content) {
  if (content === undefined) return h("span.quiet", "not stored");
  return content === null || content === ""
    ? h("span.quiet", content === null ? "no value" : "empty")
    : String(content);
}

/** Pairs of a name and its content. Those with no content are left out. */
export function facts(...pairs) {
  const known = pairs.filter(
    ([, content]) => content != null && content !== false && content.length !== 0,
  );
  return (
    known.length > 0 &&
    h(
      "dl.facts",
      known.map(([name, content]) => h("div", h("dt", name), h("dd", content))),
    )
  );
}

/** Appends `page` items at a time to `holder`, and gives the button that shows more. */
function inPages(holder, items, make, page) {
  let shown = 0;
  const more = h("button.more", { onclick: () => extend().querySelector("a")?.focus() });
  function extend() {
    const added = items.slice(shown, (shown += page)).map(make);
    holder.append(...added);
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    return added[0];
  }
  extend();
  return more.hidden ? null : more;
}

export function list(items, make, page = 10) {
  const holder = h("ul.list");
  return [holder, inPages(holder, items, (item) => h("li", make(item)), page)];
}

/** `columns` are pairs of a heading and a function of an item. One with no content is left out. */
export function table(label, items, columns, { page = 100, style = "reflow" } = {}) {
  const hasContent = (content) => [content].flat(Infinity).some((each) => each || each === 0);
  const used = columns.filter(([, cell]) => items.some((item) => hasContent(cell(item))));
  const body = h("tbody");
  const row = (item) =>
    h(
      "tr",
      used.map(([name, cell]) => h("td", { "data-name": name }, cell(item))),
    );
  const more = inPages(body, items, row, page);
  const head = h(
    "thead",
    h(
      "tr",
      used.map(([name]) => h("th", { scope: "col" }, name)),
    ),
  );
  return [
    h(
      "div.scroll",
      { tabindex: 0, role: "group", "aria-label": label },
      h(`table.${style}`, head, body),
    ),
    more,
  ];
}

export function gapNotice(gaps) {
  if (!gaps.length) return null;
  const title = `This may be incomplete: ${count(gaps.length, "gap")} in what is known`;
  const line = (gap) => [
    gap.message,
    gap.file && h("span.quiet", ` ${gap.file}${gap.line ? `, line ${gap.line}` : ""}`),
  ];
  return h("details.notice", h("summary", title), list(gaps, line));
}

export function downloadButton(label, question, params, filename) {
  const trouble = h("span.trouble", { role: "alert" });
  const button = h("button.download", { onclick: start }, label);
  async function start() {
    if (button.getAttribute("aria-busy") === "true") return;
    button.setAttribute("aria-busy", true);
    fill(trouble);
    announce("Preparing the download");
    await download(question, params, filename).catch((error) => fill(trouble, error.message));
    button.setAttribute("aria-busy", false);
  }
  return [button, trouble];
}
