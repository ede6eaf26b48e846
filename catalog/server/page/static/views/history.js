// The map as it was at a past time, with what has changed since.

import { change, pick } from "../address.js";
import { ask } from "../api.js";
import { breakable, h } from "../dom.js";
import { badge, card, list, slot } from "../parts.js";
import { capital, kind, moment } from "../words.js";
import { explorer } from "./explorer.js";
import { placesIn } from "./graph_details.js";
import { datasetHeading } from "./heading.js";

const DAY = 86_400_000;
const AGES = { "A day ago": 1, "A week ago": 7, "A month ago": 30 };
const TONES = { added: "good", removed: "bad", changed: "warning", retyped: "warning" };

/** As a datetime-local input has it. */
function localTime(time) {
  const date = new Date(time);
  return isNaN(date)
    ? ""
    : new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function own({ type, change, name, column, before, after }) {
  const making = (side) => {
    const how = side.expression ?? side.type;
    return how ? h("code", how) : side.job ? ["made by ", breakable(side.job)] : "not known";
  };
  const subject = {
    column: `Column ${name}`,
    upstream: `Takes data from ${name}`,
    edge: `${column} comes from ${name}`,
    influence: `${name} has an influence${column ? ` on ${column}` : ""}`,
  }[type];
  const how = before && after && [" was ", making(before), ", and is now ", making(after)];
  return [change, [subject ?? `${capital(type)} ${name}`, how && h("span.quiet", ":", how)]];
}

function around(graph) {
  const places = placesIn(graph);
  const nodes = graph.nodes.filter(
    (node) => node.change && (node.id !== graph.start || node.change !== "changed"),
  );
  // That a new box has new lines goes without saying.
  const isNews = (edge) =>
    edge.change &&
    [edge.source, edge.target].every(
      (id) => places.get(id).node.change !== edge.change || edge.change === "changed",
    );
  return [
    ...nodes.map((node) => [node.change, `${kind(node.type)} ${node.name}`]),
    ...graph.edges
      .filter(isNews)
      .map((edge) => [
        edge.change,
        `${places.get(edge.source).name} → ${places.get(edge.target).name}`,
      ]),
  ];
}

const wrapped = (part) => (typeof part === "string" ? breakable(part) : part);

function differences(title, items) {
  const line = ([change, text]) =>
    h("div.marked", badge(capital(change), TONES[change]), h("span", [text].flat().map(wrapped)));
  return card(title, items.length ? list(items, line) : h("p.quiet", "Nothing has changed."));
}

export function view(first) {
  const map = explorer();
  const [told, changes] = [h("p.quiet"), slot("div.grid")];
  const input = h("input", { type: "datetime-local", step: 1, required: true });
  const travel = (time) => change({ as_of: time && new Date(time).toISOString() });
  const submit = (event) => {
    event.preventDefault();
    travel(input.value);
  };
  const form = h(
    "form.bar.tools",
    { onsubmit: submit },
    h("label.inline", "As it was on", input),
    h("button.primary", { type: "submit" }, "Show"),
    h("button", { onclick: () => travel(null) }, "Before its last change"),
    Object.entries(AGES).map(([name, days]) =>
      h("button", { onclick: () => travel(Date.now() - days * DAY) }, name),
    ),
  );

  async function compare(params, signal) {
    const diff = await ask(
      "diff",
      { ...pick(params, "namespace", "dataset"), from: params.as_of },
      signal,
    ).catch((error) => {
      map.element.hidden = !signal.aborted;
      throw error;
    });
    const time = diff.from ?? new Date().toISOString();
    input.value = localTime(time);
    told.textContent = `${diff.existed ? "" : "The catalog did not know it yet. "}The marks show what has changed from ${moment(time)} to now.`;
    map.element.hidden = false;
    const graph = await map.show(params, { as_of: time, compare: true });
    return [
      differences("Changes to this dataset", diff.changes.map(own)),
      graph && differences("Changes around it", around(graph)),
    ];
  }

  return {
    title: `History of ${first.dataset}`,
    content: [datasetHeading(first, "history"), form, told, map.element, changes],
    update: (params) => changes.load((signal) => compare(params, signal)),
  };
}
