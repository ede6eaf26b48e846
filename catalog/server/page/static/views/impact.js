// What would break? Choose a change, and see what it reaches and whom to tell.

import { change, go, pick, toNode, toRun } from "../address.js";
import { ask } from "../api.js";
import { Canvas } from "../canvas.js";
import { announce, breakable, h, joined } from "../dom.js";
import {
  badge,
  card,
  downloadButton,
  empty,
  folded,
  gapNotice,
  link,
  list,
  owners,
  slot,
  table,
} from "../parts.js";
import { count, kind, number, place } from "../words.js";
import { columnChoice } from "./choices.js";
import { carryColumn, datasetHeading, heading } from "./heading.js";

const LIMIT = 2000; // entries on the page; a report has all
const SMALL = 15; // up to so many, their picture says more than their list, and comes first
const FEW = 2;
const RANKS = { exposure: 0, job: 2, test: 3 }; // what people look at comes first, and data second
const CHANGES = {
  values: "has other values",
  drop: "is removed",
  rename: "is renamed",
  retype: "gets another type",
};
const NEEDS = { rename: "New name", retype: "New type" };
// Worst first: the tone of each effect, and its words for a change and for a run that has happened.
const EFFECTS = {
  breaks: ["bad", "would break", "broken"],
  changes: ["warning", "would change", "affected"],
  unknown: ["plain", "may be affected", "may be affected"],
  safe: ["good", "safe", "safe"],
};
const STATUSES = {
  stale: "Stale",
  holds: "Holds its data",
  read: "Read its data",
  pending: "Yet to take its data",
  cleaned: "Clean again",
  rewritten: "Written since",
};

const verb = ([entry]) => EFFECTS[entry.effect][entry.status ? 2 : 1];

function byEffect(entries) {
  const groups = Map.groupBy(entries, (entry) => entry.effect);
  return Object.keys(EFFECTS)
    .filter((effect) => groups.has(effect))
    .map((effect) => [effect, groups.get(effect)]);
}

function whomToTell(affected) {
  const owned = affected
    .filter((entry) => entry.effect !== "safe")
    .flatMap((entry) =>
      (entry.owners.length ? entry.owners : [null]).map((owner) => ({ ...entry, owner })),
    );
  const groups = [...Map.groupBy(owned, (entry) => entry.owner)].sort(
    ([a, x], [b, y]) => !a - !b || y.length - x.length,
  );
  const line = ([owner, entries]) =>
    h(
      "div.line",
      owner ? h("strong", breakable(owner)) : h("span.quiet", "No owner is named"),
      h(
        "span.aside",
        byEffect(entries).map(([effect, each]) =>
          badge(`${number(each.length)} ${verb(each)}`, EFFECTS[effect][0]),
        ),
      ),
    );
  return groups.some(([owner]) => owner) && card("Whom to tell", list(groups, line));
}

/** Columns go under their dataset where it has the same effect, so that they do not bury the rest. */
function entries(effect, affected, names) {
  const home = (entry) => JSON.stringify([entry.namespace, entry.dataset]);
  const datasets = new Set(affected.filter((entry) => entry.type === "dataset").map(home));
  const columnsOf = Map.groupBy(
    affected.filter((entry) => entry.type === "column" && datasets.has(home(entry))),
    home,
  );
  const tucked = (entry) => {
    const own = columnsOf.get(home(entry)) ?? [];
    return own.length > FEW ? own : [];
  };
  const listed = affected
    .filter((entry) => entry.type !== "column" || !tucked(entry).length)
    .sort((a, b) => (RANKS[a.type] ?? 1) - (RANKS[b.type] ?? 1));
  const name = (entry) => {
    const own = entry.type === "dataset" ? tucked(entry) : [];
    const links = own.map((each) => h("a", { href: toNode(each), title: each.why }, each.column));
    return [
      link(toNode(entry), breakable(entry.name)),
      own.length > 0 && folded(`and ${own.length} of its columns`, h("p", joined(links))),
    ];
  };
  const why = (entry) => [
    entry.why,
    entry.file && h("span.quiet", ` (${place(entry)})`),
    entry.path.length > 2 &&
      folded(
        "How it gets there",
        h("p.quiet", entry.path.map((id) => names.get(id) ?? "…").join(" → ")),
      ),
  ];
  const title = {
    breaks: "What breaks",
    changes: "What changes",
    unknown: "What may be affected",
    safe: "What is safe",
  }[effect];
  const columns = [
    ["Name", name],
    [
      "Kind",
      (entry) =>
        h("span.quiet.whole", entry.type === "row" && entry.column ? "Cell" : kind(entry.type)),
    ],
    ["State", (entry) => entry.status && badge(STATUSES[entry.status] ?? entry.status)],
    ["Why", why],
    ["Owners", (entry) => owners(entry.owners)],
  ];
  return card(
    [title, badge(number(affected.length), EFFECTS[effect][0])],
    table(title, listed, columns, { page: 25, style: "reflow.effects" }),
  );
}

function picture(frame, asked, all) {
  const canvas = new Canvas("Picture of what is affected", (part) => {
    const { id, namespace, dataset } = part.dataset;
    const node =
      all.find((each) => each.id === id) ??
      (dataset && { type: "dataset", namespace, name: dataset });
    if (node) go(toNode(node));
  });
  requestAnimationFrame(() => canvas.show("impact", { ...asked, limit: LIMIT }));
  return h(frame, canvas.element);
}

async function answer(params, signal) {
  const asked = pick(params, "namespace", "dataset", "column", "change", "row", "job", "run");
  const { start, affected, gaps, truncated } = await ask(
    "impact",
    { ...asked, limit: LIMIT },
    signal,
  );
  const groups = byEffect(affected);
  const isSmall = affected.length <= SMALL;
  const all = [...start, ...affected];
  const names = new Map(all.map((node) => [node.id, node.name]));
  const file = `impact-${params.dataset ?? params.job}${params.column ? `-${params.column}` : ""}`;
  const report = (label, format, suffix = format) =>
    downloadButton(label, "impact", { ...asked, format }, `${file}.${suffix}`);
  const tile = ([effect, each]) =>
    h(`p.tile.${EFFECTS[effect][0]}`, h("span.figure", number(each.length)), ` ${verb(each)}`);
  announce(`${count(affected.length, "thing")} affected`);
  return [
    params.row && h("p.lead", "If ", link(toNode(start[0]), start[0].name), " is wrong:"),
    h(
      "div.bar",
      groups.map(tile),
      h("span.grow"),
      report("Download the report", "html"),
      report("CSV", "csv"),
      report("Markdown", "markdown", "md"),
    ),
    gapNotice(gaps),
    truncated &&
      h(
        "p.notice",
        `Only the first ${number(affected.length)} are counted here. The report has them all.`,
      ),
    affected.length
      ? [
          h("div.beside", isSmall && picture("div.short", asked, all), whomToTell(affected)),
          groups.map(([effect, each]) => entries(effect, each, names)),
          !isSmall && picture("div.explorer", asked, all),
        ]
      : empty(
          "Nothing known depends on it",
          h("p", "That covers only what this catalog has been told about."),
        ),
  ];
}

function changeForm() {
  const column = columnChoice("the whole dataset", chosen, (name) => `the column ${name}`);
  const kinds = h(
    "select",
    { "aria-label": "Change", onchange: chosen },
    Object.entries(CHANGES).map(([value, text]) => h("option", { value }, text)),
  );
  const detail = h("input", { type: "text", required: true });
  const button = h("button.primary", { type: "submit" }, "Show");

  function arrange() {
    kinds.querySelector("[value=retype]").disabled = !column.select.value;
    if (kinds.selectedOptions[0]?.disabled ?? true) kinds.value = "values";
    const need = NEEDS[kinds.value];
    detail.hidden = detail.disabled = button.hidden = !need;
    detail.ariaLabel = detail.placeholder = need ?? "";
  }
  const apply = () =>
    change({
      column: column.select.value,
      change: detail.hidden ? kinds.value : `${kinds.value}:${detail.value.trim()}`,
    });
  function chosen() {
    arrange();
    if (detail.hidden || detail.value) apply();
    else waiting();
  }
  const submit = (event) => {
    event.preventDefault();
    apply();
  };
  const body = slot();
  const waiting = () =>
    body.load(async () => empty(`Give the ${NEEDS[kinds.value].toLowerCase()}, and choose Show`));
  const element = h(
    "form.bar.tools",
    { onsubmit: submit },
    h("label.inline", "What if", column.select),
    kinds,
    detail,
    button,
  );

  function update(params) {
    const [kind, ...rest] = (params.change ?? "values").split(":");
    carryColumn(params);
    column.update(params);
    [kinds.value, detail.value] = [kind, rest.join(":")];
    arrange();
    element.hidden = Boolean(params.row || params.run);
    body.load((signal) => answer(params, signal));
  }
  return { content: [element, body], update };
}

export function view(first) {
  const { content, update } = changeForm();
  const run = { ...first, id: first.run };
  const top = first.run
    ? heading(link(toRun(run), `Run ${run.id}`), `What did this run of ${first.job} affect?`)
    : datasetHeading(first, "impact");
  return { title: `Impact of ${first.dataset ?? first.job}`, content: [top, content], update };
}
