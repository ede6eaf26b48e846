// A job: what it reads and writes, and how.

import { pick } from "../address.js";
import { ask } from "../api.js";
import { h, joined } from "../dom.js";
import { datasetLink, facts, loaded, owners, tag } from "../parts.js";
import { jobHeading } from "./heading.js";
import { planViewer } from "./plan.js";
import { runTime, state } from "./run_list.js";

const FEW = 5;

function summary(about) {
  const datasets = (wanted) => {
    const all = about.datasets.filter(({ access }) => access === wanted);
    return joined([
      ...all.slice(0, FEW).map(datasetLink),
      ...(all.length > FEW ? [`and ${all.length - FEW} more`] : []),
    ]);
  };
  const last = about.runs.find((run) => run.state !== "declared");
  return [
    about.description && h("p.prose", about.description),
    facts(
      ["Reads", datasets("read")],
      ["Writes", datasets("write")],
      ["Uses", datasets("unknown")],
      ["Owners", owners(about.owners)],
      ["Tags", about.tags.map(tag)],
      ["Last run", last && [state(last), " ", runTime(last)]],
    ),
  ];
}

export function view(first) {
  const plan = planViewer();
  const about = loaded(async (signal) => {
    // If the job cannot be described, its plan says why.
    const details = await ask("show", pick(first, "namespace", "job"), signal).catch(() => null);
    return details?.type === "job" && summary(details);
  });
  return {
    title: first.job,
    content: [jobHeading(first, "job"), about, plan.element],
    update: plan.update,
  };
}
