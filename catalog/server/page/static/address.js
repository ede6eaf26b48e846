// The URL holds all that a view shows, so that each can be shared and gone back to.

const LISTS = ["expand", "ungroup", "open"];
const SWITCHES = ["down", "indirect", "more"];

export function query(params) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    for (const each of [value].flat()) {
      if (each != null && each !== false && each !== "") search.append(name, each);
    }
  }
  return `?${search}`;
}

export function here() {
  const search = new URLSearchParams(location.search);
  for (const name of SWITCHES) if (search.get(name) === "false") search.delete(name);
  const lists = LISTS.map((name) => [name, search.getAll(name)]);
  return Object.fromEntries([...search, ...lists]);
}

/** With `stay`, a view that can keeps its place, though the URL names another subject. */
export function go(url, { replace = false, stay = false } = {}) {
  const isSame = new URL(url, location).search === location.search;
  if (replace || isSame) {
    history.replaceState(null, "", url);
  } else {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState(null, "", url);
  }
  dispatchEvent(new CustomEvent("navigated", { detail: { stay } }));
}

/** The present URL, with some parameters changed. Null removes one. */
export const changed = (changes) => query({ ...here(), ...changes });
export const change = (changes, options) => go(changed(changes), options);

export const pick = (params, ...names) =>
  Object.fromEntries(names.map((name) => [name, params[name]]));

export const toDataset = (namespace, dataset, view = "dataset", more = {}) =>
  query({ view, namespace, dataset, ...more });

export const toJob = (namespace, job, view = "job", more = {}) =>
  query({ view, namespace, job, ...more });

export const toRun = (run, view = "run") => toJob(run.namespace, run.job, view, { run: run.id });

export const toColumn = (namespace, dataset, column) =>
  toDataset(namespace, dataset, "graph", { column });

/** What would break without the dataset, or without its column. */
export const toImpact = (namespace, dataset, column) =>
  toDataset(namespace, dataset, "impact", { column, change: "drop" });

/** A cell's id is that of its row, and then its column. */
export const rowId = (node) =>
  node.column == null ? node.id : node.id.slice(0, node.id.lastIndexOf(":"));

export const toCell = (node, column, more = {}) =>
  toDataset(node.namespace, node.dataset, "cell", { row: rowId(node), column, ...more });

/** Where a node of a search, a trace or an impact has its page. */
export function toNode(node) {
  if (node.type === "row") return toCell(node, node.column);
  if (node.type === "rowset")
    return toDataset(node.namespace, node.dataset, "rows", { set: rowId(node) });
  if (node.type === "column") return toColumn(node.namespace, node.dataset, node.column);
  return node.type === "dataset"
    ? toDataset(node.namespace, node.name)
    : toJob(node.namespace, node.name);
}
