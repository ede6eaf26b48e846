// One cell or row: what lies behind it, step by step, or what became of it.

import { change, changed, pick, rowId, toCell, toDataset } from "../address.js";
import { ask } from "../api.js";
import { Canvas } from "../canvas.js";
import { breakable, h } from "../dom.js";
import { action, card, downloadButton, gapNotice, link, list, slot, value } from "../parts.js";
import { count, number, place } from "../words.js";
import { steps, valueOf } from "./cell_steps.js";
import { indirectSwitch } from "./choices.js";
import { carryColumn, datasetHeading } from "./heading.js";

const LIMIT = 300; // a result with more rows behind it than this shows their count first
const PICTURED = 60;

function subject(start, row, params) {
  const more = pick(params, "down", "indirect");
  const chip = ([column, content]) =>
    h(
      "a.chip",
      { href: toCell(row, column, more), "aria-current": column === start.column ? "true" : null },
      h("small", column),
      h("span", value(content)),
    );
  const where = place(start);
  return h(
    "section.card.subject",
    h(
      "div",
      h("h2.above", start.column ? `${start.column}, in row ${start.key}` : "The whole row"),
      h("p.figure", start.column ? valueOf(start) : start.key),
    ),
    h(
      "div.stack",
      h("div.chips", Object.entries(row.values).map(chip)),
      h(
        "p.quiet",
        where && `${where}. `,
        start.forgotten && "This row was forgotten: its values are erased. ",
        !start.current && "A later version has replaced this row. ",
        start.column && link(toCell(row, null, more), "Follow the whole row"),
      ),
    ),
  );
}

/** The answer in short: the far ends, and every place where it was left out. */
function outcome({ nodes, edges, truncated }, down) {
  const passed = new Set(edges.map((edge) => (down ? edge.source : edge.target)));
  const ends = nodes.filter(
    (node) =>
      node.depth > 0 && !passed.has(node.id) && node.end !== "limit" && node.end !== "discarded",
  );
  const known = `${down ? "It ends up in" : "It starts in"}${truncated ? ", among others" : ""}`;
  const titleOf = ({ end }) =>
    ({ gap: "It is not known beyond", generated: !down && "A job made it in" })[end] || known;
  const tell = ([, group]) => {
    const [node] = group;
    const rows = group.map((each) => [each.type === "rowset" ? each.count : 1, rowId(each)]);
    const total = [...new Map(rows.map(([n, id]) => [id, n])).values()].reduce((a, b) => a + b);
    const lines = [...new Set(group.map((each) => each.line).filter(Boolean))].sort(
      (a, b) => a - b,
    );
    const listed =
      lines.length > 0 &&
      lines.length <= 12 &&
      `, ${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}`;
    const file = !down && node.file && h("strong", place({ ...node, line: null }), listed);
    const dataset = [
      count(total, "row"),
      " of ",
      link(toDataset(node.namespace, node.dataset), breakable(node.dataset)),
    ];
    return file ? [file, h("div.quiet", dataset)] : dataset;
  };
  const byPlace = (group) => [
    ...Map.groupBy(group, (node) =>
      JSON.stringify([node.namespace, node.dataset, node.file, node.sheet]),
    ),
  ];
  const discards = new Map(
    nodes.flatMap((node) =>
      (node.discards ?? []).map((each) => [
        `${rowId(node)} ${each.job} ${each.reason}`,
        [node, each],
      ]),
    ),
  );
  const discard = ([node, { job, reason, missing_from }]) => [
    h("strong", reason),
    h(
      "div.quiet",
      `${job} left row ${node.key} of ${node.dataset} out${missing_from ? ` of ${missing_from}` : ""}.`,
    ),
  ];
  const alone = down
    ? "Nothing known uses it."
    : nodes[0].end === "generated"
      ? "A job made it, from no other row."
      : nodes[0].end === "gap"
        ? "Where it comes from is not known."
        : "It starts here.";
  return [
    [...Map.groupBy(ends, titleOf)].map(([title, group]) => card(title, list(byPlace(group), tell))),
    down && discards.size > 0 && card("It was left out", list([...discards.values()], discard)),
    nodes.length === 1 && !truncated && !(down && discards.size) && h("p.card", alone),
  ];
}

function picture(asked) {
  const canvas = new Canvas("Picture of the steps", (part, node) => {
    const { row, set, column, dataset, namespace } = { ...node.dataset, ...part.dataset };
    if (row || set)
      change({ namespace, dataset, row, set, column, view: set ? "rows" : "cell", limit: null });
  });
  requestAnimationFrame(() => canvas.show("trace", asked));
  return h("div.short", canvas.element);
}

async function answer(params, indirect, signal) {
  const down = Boolean(params.down);
  const row = pick(params, "namespace", "dataset", "row");
  const asked = {
    ...row,
    ...pick(params, "column", "down", "indirect"),
    limit: params.limit ?? LIMIT,
  };
  const [trace, whole] = await Promise.all([
    ask("trace", asked, signal),
    ask("trace", { ...row, limit: 1 }, signal),
  ]);
  const way = (text, isDown) =>
    h(
      "a",
      {
        href: changed({ down: isDown, limit: null }),
        "aria-current": isDown === down ? "true" : null,
      },
      text,
    );
  const hasSteps = trace.nodes.length > 1;
  const isPictured = hasSteps && !trace.truncated && trace.nodes.length <= PICTURED;
  const ending = h("div.stack", outcome(trace, down));
  const isCut = trace.nodes.some((node) => node.end === "limit" && node.type !== "rowset");
  return [
    subject(trace.nodes[0], whole.nodes[0], params),
    h(
      "div.bar",
      h("div.ways", way("Where does this come from?", false), way("Where does it go?", true)),
      indirect,
      h("span.grow"),
      action(
        toDataset(params.namespace, params.dataset, "impact", pick(params, "row", "column")),
        "What if it is wrong?",
      ),
      hasSteps &&
        downloadButton(
          "Download all steps",
          "trace",
          { ...asked, limit: 0, format: "csv" },
          `${trace.nodes[0].name}.csv`,
        ),
    ),
    gapNotice(trace.gaps),
    !trace.exact &&
      h("p.notice", "Rows marked “possibly” could have had a part in it, but need not have."),
    h("div.beside", isPictured && picture(asked), ending.firstChild && ending),
    hasSteps && steps(trace, pick(params, "down", "indirect")),
    isCut &&
      h(
        "p.notice",
        `The first ${number(trace.nodes.length)} are shown. `,
        link(changed({ limit: asked.limit * 10 }), "Show more"),
      ),
  ];
}

export function view(first) {
  const body = slot();
  const indirect = indirectSwitch();
  let start;
  return {
    title: ({ column, dataset }) => `${column ? `${column} in a row` : "A row"} of ${dataset}`,
    content: [datasetHeading(first, "rows"), body],
    update(params) {
      if (start !== params.row) scrollTo(0, 0);
      start = params.row;
      carryColumn(params);
      indirect.update(params);
      body.load((signal) => answer(params, indirect.element, signal));
    },
  };
}
