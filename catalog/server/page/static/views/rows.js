// A dataset's rows, a page at a time. Each cell leads to where it came from.

import { change, changed, pick, toCell } from "../address.js";
import { ask } from "../api.js";
import { announce, h } from "../dom.js";
import { code, downloadButton, empty, link, slot, value } from "../parts.js";
import { number, place } from "../words.js";
import { columnChoice } from "./choices.js";
import { datasetHeading } from "./heading.js";

const PAGE = 50;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The table is one stop for Tab, and the arrows go from cell to cell. */
function withArrows(body) {
  const links = body.querySelectorAll("a");
  links.forEach((each, n) => (each.tabIndex = n ? -1 : 0));
  body.addEventListener("focusin", ({ target }) => {
    body.querySelector("[tabindex='0']").tabIndex = -1;
    target.tabIndex = 0;
  });
  body.addEventListener("keydown", (event) => {
    if (!MOVES[event.key] || event.altKey || event.metaKey) return;
    const [[dx, dy], cell] = [MOVES[event.key], event.target.parentElement];
    body.rows[cell.parentElement.sectionRowIndex + dy]?.cells[
      cell.cellIndex + dx
    ]?.firstChild.focus();
    event.preventDefault();
  });
  return body;
}

export function rowGrid({ dataset, columns, rows }, { lit, more } = {}) {
  const cell = (row, column) =>
    h(
      column === lit ? "td.lit" : "td",
      link(
        toCell(row, column, more),
        value(Object.hasOwn(row.values, column) ? row.values[column] : undefined),
      ),
    );
  const line = (row) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h("a", { href: toCell(row, null, more), title: place(row) || null }, value(row.key)),
      ),
      columns.map((column) => cell(row, column)),
    );
  const head = h(
    "thead",
    h(
      "tr",
      ["Row", ...columns].map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return h(
    "div.scroll.sheet",
    h(
      "table",
      { "aria-label": `Rows of ${dataset}` },
      head,
      withArrows(h("tbody", rows.map(line))),
    ),
  );
}

export function pager({ offset, rows, total, more }, size, turn) {
  const range = `Rows ${number(offset + 1)} to ${number(offset + rows.length)}${total == null ? "" : ` of ${number(total)}`}`;
  announce(range);
  return [
    h("span.quiet.grow", range),
    (offset > 0 || more) && [
      h(
        "button",
        { disabled: !offset, onclick: () => turn(Math.max(0, offset - size)) },
        "Previous",
      ),
      h("button", { disabled: !more, onclick: () => turn(offset + size) }, "Next"),
    ],
  ];
}

function none({ text, offset }) {
  if (text || offset)
    return empty("No rows match", link(changed({ text: null, offset: null }), "Show all rows"));
  return empty(
    "No rows are kept for this dataset",
    h(
      "p",
      "Headwater can follow single rows and cells once a job has been run through it, or its files loaded:",
    ),
    code("headwater run JOB\nheadwater rows load FILE --dataset NAME"),
  );
}

async function page(params, form, signal) {
  const { text, column } = params;
  const isFilterable = column && !column.includes("="); // the API parts COLUMN=TEXT at the first
  const filter = text && (isFilterable ? { where: `${column}=${text}` } : { contains: text });
  const asked = { ...pick(params, "namespace", "dataset", "set", "version"), ...filter };
  const found = await ask("rows", { ...asked, offset: params.offset, limit: PAGE }, signal);
  form.hidden = !found.rows.length && !text && !params.offset;
  if (!found.rows.length) return none(params);
  return [
    text &&
      column &&
      !isFilterable &&
      h("p.notice", "A column with “=” in its name cannot be filtered, so all were searched."),
    params.set &&
      h(
        "p.notice",
        "These are only the rows behind one result. ",
        link(changed({ set: null, offset: null }), "Show all rows"),
      ),
    h("p.quiet", "Choose a cell to see where its value comes from, and where it goes."),
    rowGrid(found),
    h(
      "div.bar",
      pager(found, PAGE, (offset) => change({ offset: offset || null })),
      downloadButton(
        "Download as CSV",
        "rows",
        { ...asked, limit: 0, format: "csv" },
        `${params.dataset}.csv`,
      ),
    ),
  ];
}

export function view(first) {
  const body = slot();
  const input = h("input", { type: "search", "aria-label": "Text to find" });
  const filter = () => change({ text: input.value, column: column.select.value, offset: null });
  const column = columnChoice(
    "any column contains",
    () => input.value && filter(),
    (name) => `${name} is`,
  );
  const submit = (event) => {
    event.preventDefault();
    filter();
  };
  const form = h(
    "form.bar.tools",
    { onsubmit: submit },
    h("label.inline", "Rows where", column.select),
    input,
    h("button", { type: "submit" }, "Filter"),
  );
  return {
    title: `Rows of ${first.dataset}`,
    content: [datasetHeading(first, "rows"), form, body],
    update(params) {
      input.value = params.text ?? "";
      column.update(params);
      body.load((signal) => page(params, form, signal));
    },
  };
}
