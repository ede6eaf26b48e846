// One run: how it went, what it read and wrote, and the plan that it followed.

import { pick, toJob, toRun } from "../address.js";
import { ask } from "../api.js";
import { h } from "../dom.js";
import { action, card, code, datasetLink, facts, folded, link, loaded, table } from "../parts.js";
import { duration, lastPart, moment, number } from "../words.js";
import { heading } from "./heading.js";
import { planViewer } from "./plan.js";
import { firstLine, hasFailed, runTable, state } from "./run_list.js";

const rows = (each) => each.rows != null && number(each.rows);

function transfers({ read, wrote, attempted }) {
  const did = (what, items) => items.map((each) => ({ ...each, what }));
  const all = [...did("Read", read), ...did("Written", wrote), ...did("Not written", attempted)];
  const columns = [
    ["Dataset", datasetLink],
    [
      "What happened",
      (each) => [
        each.what,
        each.mode && each.mode !== "unknown" && h("span.quiet", ` (${each.mode})`),
      ],
    ],
    ["Rows", rows],
    ["Bytes", (each) => each.bytes != null && number(each.bytes)],
    ["Partitions", (each) => each.partitions?.join(", ")],
  ];
  return all.length > 0 && card("What it read and wrote", table("Datasets", all, columns));
}

function files(loads) {
  const columns = [
    ["File", (load) => h("span", { title: load.file }, lastPart(load.file))],
    [
      "Holds",
      (load) =>
        ({
          rows: `Rows of ${load.dataset}`,
          link: "Links between rows",
          discard: "Rows that were left out",
        })[load.kind],
    ],
    ["Rows", rows],
  ];
  return loads.length > 0 && card("Files", table("Files", loads, columns));
}

const summary = (run) => [
  h(
    "div.card",
    facts(
      ["State", state(run)],
      ["Started", run.started && moment(run.started)],
      ["Ended", run.ended && moment(run.ended)],
      ["Took", duration(run.duration)],
      ["Part of", run.parent && link(toRun(run.parent), run.parent.job)],
    ),
    run.error &&
      h("div.notice.bad", firstLine(run.error), folded("The whole error", code(run.error))),
    h(
      "div.bar",
      action(
        toRun(run, "impact"),
        hasFailed(run) ? "What is stale because of it?" : "What if its data was bad?",
      ),
      action(toJob(run.namespace, run.job, "runs"), "All runs of this job"),
    ),
  ),
  transfers(run),
  run.children.length > 0 &&
    card(
      run.child_count > run.children.length
        ? `${run.children.length} of its ${number(run.child_count)} parts`
        : "Its parts",
      runTable(run.children, { jobs: true }),
    ),
  files(run.loads.filter((load) => load.file)),
  run.sql && card("SQL", code(run.sql)),
];

export function view(first) {
  let [latest, details] = [first, null];
  const plan = planViewer();
  const about = loaded(async (signal) => {
    details = await ask("show", pick(first, "namespace", "job", "run"), signal);
    if (details.operations.length) plan.update(latest);
    return summary(details);
  });
  return {
    title: `Run ${first.run} of ${first.job}`,
    content: [heading(`Run ${first.run} of`, first.job ?? ""), about, plan.element],
    update(params) {
      latest = params;
      if (details?.operations.length) plan.update(params);
    },
  };
}
