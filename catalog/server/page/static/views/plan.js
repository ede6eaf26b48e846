// What a job does: its operations as a picture, each in detail, and one field through them all.

import { change, changed, pick, toDataset } from "../address.js";
import { ask } from "../api.js";
import { Canvas } from "../canvas.js";
import { breakable, fill, h } from "../dom.js";
import { card, code, empty, facts, gapNotice, link, list, refill, slot, table } from "../parts.js";
import { bearing, capital, count, lastPart } from "../words.js";

const TYPES = { read: "Reads", write: "Writes", transform: "Transforms" };
const PROPERTIES = {
  filter: "Keeps or drops each row as it is",
  procedure_without_input: "Its own procedure gives the rows behind a result",
  procedure_with_input: "Its own procedure finds the rows in the input",
  backward_total_map: "Each output row holds its whole input row",
  backward_key_map: "Each output row holds the key of its input row",
  forward_key_map: "Each input row tells the key of its output row",
  dispatcher: "Handles rows one at a time",
  aggregator: "Groups rows",
  context_free_aggregator: "Groups rows, each by its own values",
  key_preserving_aggregator: "Groups rows by a key",
  black_box: "Any output may depend on any input",
};

const resultOf = (operation) =>
  [operation.schema, operation.outputs, operation.inputs].find((each) => each.length) ?? [];
const nameOf = ({ type, dataset, name }) =>
  dataset && type !== "transform" ? `${capital(type)} ${lastPart(dataset)}` : name;
const title = (operation) => `${operation.position}. ${nameOf(operation).replace(/^\d+: /, "")}`;
const toOperation = (operation) =>
  link(changed({ operation: operation.position }), title(operation));

function fields(name, items) {
  const field = (each) => [
    h(
      "div.line",
      h(
        "a",
        { href: changed({ field: each.id }), "aria-current": each.lit ? "true" : null },
        each.name,
      ),
      each.type && h("span.aside", each.type),
    ),
    each.expression && h("code", each.expression),
  ];
  return items.length > 0 && h("section", h("h3", name), list(items, field, 25));
}

function parameters(given) {
  const shown = (content) =>
    h("code", typeof content === "string" ? content : JSON.stringify(content));
  const pairs = Object.entries(given ?? {}).filter(([, content]) => content != null);
  return (
    pairs.length > 0 &&
    h(
      "section",
      h("h3", "Parameters"),
      facts(...pairs.map(([name, content]) => [name, shown(content)])),
    )
  );
}

function ofOperation(operation, plan) {
  const { namespace, dataset, influence, outputs, schema } = operation;
  const made = outputs.filter((field) => field.expression || !schema.length);
  return [
    h(
      "div",
      h("p.above", `Operation ${operation.position} of ${plan.operations.length}`),
      h("h2", breakable(nameOf(operation))),
    ),
    operation.description && h("p", operation.description),
    facts(
      [TYPES[operation.type], dataset && link(toDataset(namespace, dataset), breakable(dataset))],
      ["Called", nameOf(operation) !== operation.name && operation.name],
      [
        "Effect",
        influence && capital(bearing({ kind: "indirect", subtype: influence, exact: true })),
      ],
      [
        "Takes from",
        operation.follows.map((position) => h("div", toOperation(plan.operations[position - 1]))),
      ],
    ),
    operation.expression && h("section", h("h3", "Expression"), code(operation.expression)),
    operation.type === "transform" && fields("Uses", operation.inputs),
    fields(operation.type === "transform" ? "Computes" : "Fields", made),
    fields("Fields of its result", schema) ||
      (!made.length && operation.type !== "transform" && fields("Fields", operation.inputs)),
    parameters(operation.parameters),
    link(changed({ operation: null }), "All operations"),
  ];
}

function ofPlan(plan) {
  const all = plan.operations.flatMap((each) => [...each.outputs, ...each.schema, ...each.inputs]);
  const field = all.find((each) => each.id === plan.field);
  const line = (operation) => {
    const formulas = operation.outputs.filter((each) => each.lit && each.expression);
    return [
      toOperation(operation),
      formulas.map((each) => h("div", h("code", `${each.name} = ${each.expression}`))),
    ];
  };
  const top = field
    ? ["The path of the field", field.name]
    : ["This plan has", count(plan.operations.length, "operation")];
  return [
    h("div", h("p.above", top[0]), h("h2", top[1])),
    list(
      plan.operations.filter((each) => each.lit || !field),
      line,
      30,
    ),
  ];
}

function offerFields(select, plan) {
  const seen = new Set();
  const ends = plan.operations.filter((each) => each.type === "write");
  const groups = [...ends, ...plan.operations.filter((each) => each.type !== "write")].map(
    (operation) => {
      const fresh = resultOf(operation).filter(({ id }) => !seen.has(id) && seen.add(id));
      return (
        fresh.length > 0 &&
        h(
          "optgroup",
          { label: title(operation) },
          fresh.map((each) => h("option", { value: each.id }, each.name)),
        )
      );
    },
  );
  fill(select, h("option", { value: "" }, "None"), groups);
  select.value = plan.field ?? "";
}

const sequence = (steps) =>
  steps.length > 0 &&
  card(
    "The normalized sequence",
    h(
      "p.quiet",
      "Rows are traced through these steps. Operations share a step where that loses no precision.",
    ),
    table("Steps", steps, [
      ["Step", (step) => step.position],
      ["Operations", (step) => step.transformations.join(" → ")],
      [
        "How it treats rows",
        (step) => PROPERTIES[step.property] ?? capital(step.property.replaceAll("_", " ")),
      ],
      ["Input", (step) => step.input],
      ["Result kept in", (step) => step.keeps],
    ]),
  );

export function planViewer() {
  const element = slot();
  const panel = h("aside.panel", { "aria-label": "Details", tabindex: 0 });
  const select = h("select", { onchange: follow });
  const canvas = new Canvas("Picture of the operations", (part, node) => {
    if (part === node) change({ operation: node.dataset.position }, { replace: true });
    else change({ field: part.dataset.id, operation: null });
  });
  const tools = h(
    "div.bar.tools",
    h("label.inline", "Follow a field", select),
    h("span.quiet", "Choose an operation to see it in detail."),
  );
  const picture = h("div.explorer", canvas.element, panel);
  let [known, plan, rest] = [null, null, []];

  function follow() {
    canvas.leavePlace();
    change({ field: select.value, operation: null });
  }

  async function show(params, signal) {
    const asked = pick(params, "namespace", "job", "run", "field");
    if (JSON.stringify(asked) !== known) {
      plan = await ask("plan", asked, signal);
      known = JSON.stringify(asked);
      rest = [gapNotice(plan.gaps), sequence(plan.steps)];
      offerFields(select, plan);
    }
    if (!plan.operations.length) {
      return [
        empty(
          "No operations were reported",
          h("p", "The map still shows what it reads and writes."),
        ),
        rest,
      ];
    }
    const operation = plan.operations[params.operation - 1];
    refill(panel, operation ? ofOperation(operation, plan) : ofPlan(plan));
    panel.scrollTop = 0;
    canvas.show("plan", asked).then(() => {
      canvas.select(
        operation && picture.querySelector(`.hw-node[data-position="${operation.position}"]`),
        { reveal: true },
      );
    });
    return [tools, picture, rest];
  }
  return { element, update: (params) => element.load((signal) => show(params, signal)) };
}
