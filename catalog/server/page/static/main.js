// Shows the view that the URL names.
//
// A view takes the URL's parameters and gives {title, content, update}. If it has `update`, that
// is called for its first URL and for each later one with the same subject, and keeps its place.

import { go, here } from "./address.js";
import { fill, h } from "./dom.js";
import { empty } from "./parts.js";
import { startSearch } from "./search.js";
import { browse } from "./views/browse.js";
import { cell } from "./views/cell.js";
import { dataset } from "./views/dataset.js";
import { graph } from "./views/graph.js";
import { history as past } from "./views/history.js";
import { home } from "./views/home.js";
import { impact } from "./views/impact.js";
import { job, runs } from "./views/job.js";
import { matches } from "./views/matches.js";
import { rows } from "./views/rows.js";
import { run } from "./views/run.js";

const VIEWS = new Map(
  Object.entries({ home, browse, search: matches, dataset, graph, rows, cell, impact, history: past, job, runs, run }),
);
const main = document.querySelector("main");
let shown = null;

const nowhere = () => ({
  title: "No such page",
  content: [h("h1", "No such page"), empty("The link may be cut short.", h("a", { href: "?" }, "Go to the home page"))],
});

function focusHeading() {
  const heading = main.querySelector("h1");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

function entitle({ title }, params) {
  const text = title instanceof Function ? title(params) : title;
  document.title = text ? `${text} · Headwater` : "Headwater";
}

function show(event) {
  const params = here();
  const name = params.view ?? "home";
  const subject = JSON.stringify([params.namespace, params.dataset, params.job, params.run]);
  if (shown?.view.update && shown.name === name && (shown.subject === subject || event.detail?.stay)) {
    shown.subject = subject;
    entitle(shown.view, params);
    shown.view.update(params);
    return;
  }
  const before = shown;
  const wasOnTab = main.querySelector(".tabs")?.contains(document.activeElement);
  const view = (VIEWS.get(name) ?? nowhere)(params);
  shown = { name, subject, view };
  entitle(view, params);
  main.className = view.wide ? "wide" : "";
  fill(main, view.content);
  view.update?.(params);
  if (!before) return;

  const tab = wasOnTab && main.querySelector(".tabs [aria-current]");
  if (tab) tab.focus({ preventScroll: true });
  else focusHeading();
  scrollTo(0, 0);
}

/** After going back, the page is tall enough for its old place only once it has loaded. */
function restoreScroll() {
  const top = history.state?.scroll;
  if (!top || main.querySelector("[aria-busy=true]")) return;
  history.replaceState(null, "");
  scrollTo(0, top);
}

addEventListener("click", (event) => {
  const url = event.target.closest("a[href^='?']")?.getAttribute("href");
  const isPlain = !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!url || !isPlain || event.defaultPrevented) return;
  event.preventDefault();
  go(url);
});
addEventListener("navigated", show);
addEventListener("popstate", show);
addEventListener("loaded", restoreScroll);
document.getElementById("skip").addEventListener("click", focusHeading);
startSearch(document.getElementById("search"));
show();
