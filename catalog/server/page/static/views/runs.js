// A job's runs.

import { pick } from "../address.js";
import { ask } from "../api.js";
import { h } from "../dom.js";
import { card, empty, loaded } from "../parts.js";
import { count } from "../words.js";
import { jobHeading } from "./heading.js";
import { runTable } from "./run_list.js";

function runList({ runs, run_count }) {
  if (!runs.length)
    return empty(
      "No run has been reported",
      h("p", "The catalog knows this job from its code or its description."),
    );
  const total = count(run_count, "run");
  return card(
    run_count > runs.length ? `The latest ${runs.length} of ${total}` : total,
    runTable(runs),
  );
}

export const view = (params) => ({
  title: `Runs of ${params.job}`,
  content: [
    jobHeading(params, "runs"),
    loaded(async (signal) => runList(await ask("show", pick(params, "namespace", "job"), signal))),
  ],
});
