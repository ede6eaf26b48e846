// The top of a dataset's or a job's page: its name, and the tabs of its views.

import { toColumn, toDataset, toImpact, toJob } from "../address.js";
import { breakable, h } from "../dom.js";

const OF_DATASET = {
  dataset: "Summary",
  graph: "Where does it come from?",
  rows: "Rows",
  impact: "What would break?",
  history: "History",
};
const OF_JOB = { job: "What it does", graph: "Map", runs: "Runs" };

export const heading = (above, name, ...below) =>
  h("div.heading", h("p.above", above), h("h1", breakable(name)), below);

function tabs(names, current, url) {
  const tab = ([view, name]) =>
    h(
      "a",
      { href: url(view), "data-view": view, "aria-current": view === current ? "page" : null },
      name,
    );
  return h("nav.tabs", { "aria-label": "Views" }, Object.entries(names).map(tab));
}

const within = (what, namespace) => (namespace ? `${what} in ${namespace}` : what);

/** The column that is being looked at stays chosen in the tabs that can follow one. */
export function carryColumn({ namespace, dataset, column }) {
  if (!dataset) return;
  const point = (view, url) =>
    document.querySelector(`.tabs [data-view=${view}]`)?.setAttribute("href", url);
  point("graph", toColumn(namespace, dataset, column));
  point("impact", toImpact(namespace, dataset, column));
}

export const datasetHeading = ({ namespace, dataset = "" }, current) =>
  heading(
    within("Dataset", namespace),
    dataset,
    tabs(OF_DATASET, current, (view) =>
      view === "impact" ? toImpact(namespace, dataset) : toDataset(namespace, dataset, view),
    ),
  );

export const jobHeading = ({ namespace, job = "" }, current) =>
  heading(
    within("Job", namespace),
    job,
    tabs(OF_JOB, current, (view) => toJob(namespace, job, view)),
  );
