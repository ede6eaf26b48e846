// What the map's panel tells of a box, or of the column whose path is lit.

import { changed, here, toColumn, toDataset, toImpact, toJob } from "../address.js";
import { breakable, h } from "../dom.js";
import { action, badge, code, facts, gapNotice, jobLink, link, list, owners, tag } from "../parts.js";
import { bearing, capital, count, distinct, kind, number } from "../words.js";

const STATES = {
  failed: ["Last run failed", "bad"],
  stale: ["Stale", "warning"],
  dropped: ["Dropped", "bad"],
};
const SINCE = { added: "Added since", removed: "Removed since", changed: "Changed since" };

/** Every box and listed column by its id, as its box and the column's name. */
export function placesIn(graph) {
  const places = new Map(graph.nodes.map((node) => [node.id, { node, name: node.name }]));
  for (const node of graph.nodes) {
    for (const column of node.columns ?? [])
      places.set(column.id, { node, column, name: `${node.name}.${column.name}` });
  }
  return places;
}

const top = (type, name) => h("div", h("p.above", type), h("h2", breakable(name)));
const part = (title, items, make) =>
  items.length > 0 && h("section", h("h3", title), list(items, make, 6));

function ofNode(graph, places, node) {
  const { namespace, name } = node;
  const isDataset = node.type === "dataset";
  const beside = (near, far) =>
    graph.edges
      .filter((edge) => edge[near] === node.id)
      .map((edge) => places.get(edge[far]).node)
      .sort((a, b) => (b.type === "group") - (a.type === "group"));
  const choice = (other) =>
    link(
      changed(
        other.type === "group" ? { ungroup: [...here().ungroup, other.id] } : { chosen: other.id },
      ),
      breakable(other.name),
    );
  const to = (view) => (isDataset ? toDataset : toJob)(namespace, name, view);
  return [
    top(kind(node.type), name),
    facts(
      ["State", node.state && badge(...STATES[node.state])],
      ["Difference", SINCE[node.change]],
      ["Kept in", namespace],
      ["Owners", owners(node.owners)],
      ["Columns", node.column_count > 0 && number(node.column_count)],
      ["Tags", node.tags.map(tag)],
    ),
    h(
      "div.bar",
      isDataset
        ? [action(to("dataset"), "Summary"), action(toImpact(namespace, name), "What would break?")]
        : action(to("job"), "What it does"),
      node.id !== graph.start && action(to("graph"), "Start from here"),
    ),
    part(isDataset ? "Made by" : "Reads", beside("target", "source"), choice),
    part(isDataset ? "Used by" : "Writes", beside("source", "target"), choice),
  ];
}

function ofColumn(graph, places, node, column) {
  const lit = graph.column_edges
    .filter((edge) => edge.lit && places.has(edge.source) && places.has(edge.target))
    .sort((a, b) => (a.kind === "indirect") - (b.kind === "indirect"));
  const into = lit.filter((edge) => edge.target === column.id || edge.target === node.id);
  const from = lit.filter((edge) => edge.source === column.id);
  const placeLink = (id) => {
    const { node, column, name } = places.get(id);
    return link(
      column
        ? toColumn(node.namespace, node.name, column.name)
        : toDataset(node.namespace, node.name),
      breakable(name),
    );
  };
  const step = (end) => (edge) => {
    const job = places.get(edge.job_id)?.node;
    const word = edge.kind === "indirect" ? " in " : " by ";
    return [
      placeLink(edge[end]),
      h("div.quiet", capital(bearing(edge) || "passed on"), job && [word, jobLink(job)]),
    ];
  };

  const upstream = new Set([column.id]);
  const direct = Map.groupBy(
    lit.filter((edge) => edge.kind === "direct"),
    (edge) => edge.target,
  );
  for (const id of upstream) for (const edge of direct.get(id) ?? []) upstream.add(edge.source);
  const sources = [...upstream].filter((id) => id !== column.id && !direct.has(id));
  const isFar = sources.some((id) => !into.some((edge) => edge.source === id));
  const formulas = distinct(
    into
      .filter((edge) => edge.kind === "direct" && edge.subtype !== "identity")
      .map((edge) => edge.expression),
  );
  return [
    top(["Column of ", breakable(node.name)], column.name),
    formulas.length > 0 && h("section", h("h3", "Computed as"), formulas.map(code)),
    part("Comes from", into, step("source")) || h("p.quiet", "Nothing known feeds it."),
    isFar && part("First comes from", sources, placeLink),
    part("Feeds", from, step("target")),
    h("div.bar", action(toImpact(node.namespace, node.name, column.name), "What would break?")),
  ];
}

export function details(graph, params) {
  const places = placesIn(graph);
  const start = places.get(graph.start)?.node;
  const chosen = places.get(params.chosen)?.node;
  const named = (same) =>
    start?.columns?.find((each) => same(each.name) === same(params.column ?? ""));
  const column = named((name) => name) ?? named((name) => name.toLowerCase());
  const datasets = graph.nodes.filter((node) => node.type === "dataset").length;
  const more = link(changed({ limit: 2 * Math.max(graph.nodes.length, 500) }), "Show more");
  let about = [top("The whole catalog", count(datasets, "dataset"))];
  if (chosen || (start && !column)) about = ofNode(graph, places, chosen ?? start);
  else if (column) about = ofColumn(graph, places, start, column);
  return [
    about,
    graph.truncated && h("p.notice", "There is more than this picture shows. ", more),
    gapNotice(graph.gaps),
    !chosen &&
      !column &&
      h(
        "p.quiet",
        "Choose a box to learn about it. Open a dataset and choose a column to light its path.",
      ),
  ];
}
