// Shows the view that the URL names.
//
// A module's `view` takes the URL's parameters and gives {title, content, update}.
// Any `update` is called for the first URL, and for each later one with the same subject.

import { go, here } from "./address.js";
import { leave, noAnswer } from "./api.js";
import { fill, h } from "./dom.js";
import { empty, failure } from "./parts.js";
import { startSearch } from "./search.js";

// Each is in views/NAME.js, which is fetched when it is first wanted, and needs these parameters.
const VIEWS = new Map([
  ["home", []],
  ["browse", []],
  ["search", ["text"]],
  ["dataset", ["dataset"]],
  ["graph", []],
  ["rows", ["dataset"]],
  ["cell", ["dataset", "row"]],
  ["impact", []],
  ["history", ["dataset"]],
  ["job", ["job"]],
  ["runs", ["job"]],
  ["run", ["run"]],
]);
const main = document.querySelector("main");
let shown = null;
let turns = 0;

const nowhere = () => ({
  title: "No such page",
  content: [
    h("h1", "No such page"),
    empty("The link may be cut short.", h("a", { href: "?" }, "Go to the home page")),
  ],
});

// A browser remembers that a module failed, so only a reload can try again.
const lost = () => ({
  content: [h("h1.unseen", "No answer"), failure(noAnswer(), () => location.reload())],
});

const find = async (name) =>
  name
    ? import(`./views/${name}.js`).then(
        (module) => module.view,
        () => lost,
      )
    : nowhere;

function focusHeading() {
  const heading = main.querySelector("h1");
  if (!heading) return;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

function entitle({ title }, params) {
  const text = title instanceof Function ? title(params) : title;
  document.title = text ? `${text} · Headwater` : "Headwater";
}

async function show(event) {
  const turn = ++turns;
  const params = here();
  const wanted = params.view ?? "home";
  const name = VIEWS.get(wanted)?.every((each) => params[each]) ? wanted : null;
  const subject = JSON.stringify([params.namespace, params.dataset, params.job, params.run]);
  if (
    shown?.view.update &&
    shown.name === name &&
    (shown.subject === subject || event.detail?.stay)
  ) {
    shown.subject = subject;
    main.removeAttribute("aria-busy");
    entitle(shown.view, params);
    shown.view.update(params);
    return;
  }
  main.setAttribute("aria-busy", true);
  const make = await find(name);
  if (turn !== turns) return;
  main.removeAttribute("aria-busy");
  const before = shown;
  const wasOnTab = main.querySelector(".tabs")?.contains(document.activeElement);
  if (before) leave();
  const view = make(params);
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
  const isPlain = !(
    event.button ||
    event.ctrlKey ||
    event.metaKey ||
    event.shiftKey ||
    event.altKey
  );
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
