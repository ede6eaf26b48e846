// The map of datasets and jobs, with its controls and its panel of details.

import { change, go, here, pick, query } from "../address.js";
import { Canvas } from "../canvas.js";
import { announce, h } from "../dom.js";
import { slot } from "../parts.js";
import { details } from "./graph_details.js";

const ASKED = [
  "namespace",
  "dataset",
  "job",
  "up",
  "down",
  "expand",
  "ungroup",
  "open",
  "column",
  "indirect",
  "limit",
];

function operate(action, id) {
  const { open, expand, ungroup } = here();
  if (action === "open") change({ open: [...new Set([...open, id])] });
  else if (action === "close") change({ open: open.filter((each) => each !== id) });
  else if (action === "ungroup") change({ ungroup: [...ungroup, id] });
  else change({ expand: [...new Set([...expand, `${action}:${id}`])] });
}

/** `show(params, more)` draws it, and resolves to the graph as data, if it is drawn. */
export function explorer() {
  const panel = slot("aside.panel");
  panel.setAttribute("aria-label", "Details");
  panel.tabIndex = 0;
  const canvas = new Canvas("Map of datasets and jobs", choose, "There is nothing here yet.");
  let asked = null;

  function choose(part, node) {
    const { action } = part.dataset;
    const { id, type, namespace, name } = node.dataset;
    if (action || type === "group") return operate(action ?? "ungroup", id);
    if (part === node) return change({ chosen: id }, { replace: true });
    const params = here();
    if (node.matches(".hw-start") && params.column === part.dataset.name)
      return change({ chosen: null }, { replace: true });
    // The path of a column starts from its own dataset, whose box stays where it is.
    const open = [...new Set([...params.open, id])];
    go(
      query({
        ...params,
        view: "graph",
        as_of: null,
        job: null,
        chosen: null,
        namespace,
        dataset: name,
        column: part.dataset.name,
        open,
      }),
      { stay: true },
    );
  }

  async function show(params, more = {}) {
    const before = JSON.stringify(asked);
    asked = { ...pick(params, ...ASKED), ...more, picture: true };
    const isNew = JSON.stringify(asked) !== before;
    const graph = await canvas.show("graph", asked);
    panel.hidden = canvas.hasFailed;
    if (!graph) return null;
    canvas.select(canvas.find(params.chosen), { reveal: !isNew });
    if (isNew) announce(params.column ? `The path of ${params.column} is lit` : "The map is drawn");
    panel.load(async () => details(graph, params));
    return graph;
  }

  return {
    element: h("div.explorer", canvas.element, panel),
    show,
    leavePlace: () => canvas.leavePlace(),
  };
}
