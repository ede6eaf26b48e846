// A job: what it does, and its runs.

import { pick } from "../address.js";
import { ask } from "../api.js";
import { h, joined } from "../dom.js";
import { card, datasetLink, empty, facts, loaded, tag } from "../parts.js";
import { count } from "../words.js";
import { jobHeading } from "./heading.js";
import { planViewer } from "./plan.js";
import { runTable, runTime, state } from "./run_list.js";

const FEW = 5;

function summary(about) {
  const datasets = (wanted) => {
    const all = about.datasets.filter(({ access }) => access === wanted);
    return joined([...all.slice(0, FEW).map(datasetLink), ...(all.length > FEW ? [`and ${all.length - FEW} more`] : [])]);
  };
  const last = about.runs.find((run) => run.state !== "declared");
  return [
    about.description && h("p.prose", about.description),
    facts(
      ["Reads", datasets("read")],
      ["Writes", datasets("write")],
      ["Uses", datasets("unknown")],
      ["Owners", about.owners.join(", ")],
      ["Tags", about.tags.map(tag)],
      ["Last run", last && [state(last), " ", runTime(last)]],
    ),
  ];
}

export function job(first) {
  let details;
  const plan = planViewer(() => details?.datasets ?? []);
  const about = loaded(async (signal) => {
    // If the job cannot be described, its plan says why.
    details = await ask("show", pick(first, "namespace", "job"), signal).catch(() => null);
    return details?.type === "job" && summary(details);
  });
  return { title: first.job, content: [jobHeading(first, "job"), about, plan.element], update: plan.update };
}

function runList({ runs, run_count }) {
  if (!runs.length) return empty("No run has been reported", h("p", "The catalog knows this job from its code or its description."));
  const total = count(run_count, "run");
  return card(run_count > runs.length ? `The latest ${runs.length} of ${total}` : total, runTable(runs));
}

export const runs = (params) => ({
  title: `Runs of ${params.job}`,
  content: [jobHeading(params, "runs"), loaded(async (signal) => runList(await ask("show", pick(params, "namespace", "job"), signal)))],
});
