// The steps of a trace of rows or cells: for each distance, what was reached in each dataset.

import { rowId, toCell } from "../address.js";
import { ask } from "../api.js";
import { h, joined } from "../dom.js";
import { badge, datasetLink, downloadButton, link, slot, table, value } from "../parts.js";
import { bearing, capital, count, distinct, place } from "../words.js";
import { pager, rowGrid } from "./rows.js";

const PAGE = 10;
const ENDS = {
  source: ["Starts here", "good"],
  generated: ["Made by a job", "plain"],
  discarded: ["Left out", "warning"],
  gap: ["Not known beyond", "warning"],
  limit: ["Goes on", "plain"],
};

export const valueOf = (cell) => value(Object.values(cell.values ?? {})[0]);

/** Many rows as their count, and then a page at a time. */
function rowSet(cells, more) {
  const [node] = cells;
  const asked = { namespace: node.namespace, dataset: node.dataset, set: rowId(node) };
  const members = slot();
  const turn = (offset) =>
    members.load(async (signal) => {
      const page = await ask("rows", { ...asked, offset, limit: PAGE }, signal);
      return [rowGrid(page, { lit: node.column, more }), h("div.bar", pager(page, PAGE, turn))];
    });
  const show = h("button", { onclick: flip }, "Show the rows");
  members.hidden = true;
  function flip() {
    members.hidden = !members.hidden;
    show.textContent = members.hidden ? "Show the rows" : "Hide the rows";
    if (!members.firstChild) turn(0);
  }
  const columns = distinct(cells.map((each) => each.column));
  return [
    h(
      "div.bar",
      h(
        "p.grow",
        h("span.figure", count(node.count, "row")),
        columns.length > 0 &&
          h("span.quiet", ` (${columns.length > 1 ? "columns" : "column"} ${columns.join(", ")})`),
      ),
      show,
      downloadButton(
        "Download as CSV",
        "rows",
        { ...asked, limit: 0, format: "csv" },
        `${node.dataset}.csv`,
      ),
    ),
    members,
    cells.some((each) => each.end === "limit") &&
      h("p.quiet", "The steps stop here. Choose one of these rows to go on, or download all steps."),
  ];
}

function rowTable(nodes, edgesAt, more) {
  const rows = [...Map.groupBy(nodes, rowId).values()];
  const isWhole = (node) => node.column == null;
  const columns = distinct(
    nodes.flatMap((node) => (isWhole(node) ? Object.keys(node.values ?? {}) : [node.column])),
  );
  const cell = (column) => (cells) => {
    const node = cells.find((each) => each.column === column) ?? cells.find(isWhole);
    return (
      node &&
      link(toCell(node, column, more), isWhole(node) ? value(node.values[column]) : valueOf(node))
    );
  };
  const doubts = (cells) => {
    const edges = cells.flatMap((each) => edgesAt.get(each.id) ?? []);
    const only = (test, text) => edges.length > 0 && edges.every(test) && badge(text, "warning");
    return [
      only((edge) => !edge.exact, "Possibly"),
      only((edge) => edge.basis === "inferred", "Guessed"),
      only((edge) => edge.kind === "indirect", "Indirect"),
    ];
  };
  const notes = (cells) => [
    doubts(cells),
    distinct(cells.map((each) => each.end)).map((end) => badge(...ENDS[end])),
    cells[0].forgotten === true && badge("Forgotten"),
    cells[0].current === false && badge("Replaced since"),
    distinct(
      cells.flatMap((each) => each.discards ?? []).map((each) => `${each.job}: ${each.reason}`),
    ).map((text) => h("div.quiet", text)),
  ];
  return table(
    `Rows of ${nodes[0].dataset}`,
    rows,
    [
      ["Row", ([node]) => link(toCell(node, null, more), value(node.key))],
      ...columns.map((column) => [column, cell(column)]),
      [
        "Found in",
        ([node]) => place(node) && h("span.quiet.whole", { title: node.file }, place(node)),
      ],
      ["Notes", notes],
    ],
    { page: 10 },
  );
}

export function steps({ nodes, edges, direction }, more) {
  const down = direction === "downstream";
  const edgesAt = Map.groupBy(edges, (edge) => (down ? edge.target : edge.source));
  const groups = Map.groupBy(
    nodes.filter((node) => node.depth > 0),
    (node) => JSON.stringify([node.depth, node.namespace, node.dataset]),
  );

  function step(group) {
    const { depth, namespace, dataset } = group[0];
    const arriving = group.flatMap((node) => edgesAt.get(node.id) ?? []);
    const jobs = distinct(arriving.map((edge) => edge.job));
    const how = distinct(arriving.map((edge) => bearing({ ...edge, exact: true }))).join("; ");
    const formulas = distinct(arriving.map((edge) => edge.expression));
    const [sets, rows] = ["rowset", "row"].map((type) =>
      group.filter((node) => node.type === type),
    );
    const total = count(new Set(rows.map(rowId)).size, "row");
    return h(
      "li",
      h("span.count", { "aria-hidden": true }, depth),
      h(
        "section.card",
        h(
          "div",
          h(
            "h2",
            h("span.unseen", `Step ${depth}: `),
            h("span", down ? "To " : "From ", datasetLink({ namespace, name: dataset })),
            !sets.length && badge(total),
          ),
          jobs.length > 0 &&
            h(
              "p.quiet",
              `${capital(how || (down ? "taken" : "used"))} by ${jobs.join(", ")}`,
              formulas.length > 0 && [": ", joined(formulas.map((each) => h("code", each)))],
            ),
        ),
        [...Map.groupBy(sets, rowId).values()].map((cells) => rowSet(cells, more)),
        rows.length > 0 && rowTable(rows, edgesAt, more),
      ),
    );
  }
  return h("ol.steps", { "aria-label": "Step by step" }, [...groups.values()].map(step));
}
