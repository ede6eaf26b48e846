// What has happened lately, and what needs attention.

import { changed, toRun } from "../address.js";
import { ask } from "../api.js";
import { breakable, h } from "../dom.js";
import { action, code, datasetLink, jobLink, link, list, loaded } from "../parts.js";
import { count, number } from "../words.js";
import { firstLine, runTime, state } from "./run_list.js";

const FEW = 6;
const MANY = 200;

export function howToFill() {
  const way = (title, text, command) =>
    h("section.card", h("h2", title), h("p.quiet", text), code(command));
  const server = new URL(".", location).href.replace(/\/$/, "");
  return [
    h("p.lead", "This catalog is empty. Fill it in one of these ways, and then reload this page."),
    h(
      "div.grid",
      way(
        "Look around first",
        "A small clinic's billing, from a spreadsheet to a report.",
        "headwater demo",
      ),
      way("Read your code", "SQL files, a dbt project or a database.", "headwater ingest FOLDER"),
      way(
        "Follow every row",
        "Runs a SQL, dbt or pandas job, and keeps what it did.",
        "headwater run job.py",
      ),
      way(
        "Listen to your tools",
        "Airflow, Spark and others report through OpenLineage.",
        `OPENLINEAGE_URL=${server}`,
      ),
    ),
  ];
}

const entry = (name, aside, below) => [
  h("div.line", name, aside && h("span.aside", aside)),
  below && h("div.quiet", below),
];
const runEntry = (run) =>
  entry(link(toRun(run), breakable(run.job)), [runTime(run), state(run)], firstLine(run.error));

const staleEntry = ({ namespace, dataset, why }) =>
  entry(datasetLink({ namespace, name: dataset }), null, why);

function gapEntry({ namespace, dataset, job, message }) {
  const subject = dataset
    ? datasetLink({ namespace, name: dataset })
    : job && jobLink({ namespace, name: job });
  return entry(subject, null, h("span.clipped", message));
}

function overview(activity, isLong) {
  const panel = (title, tone, items, total, make, none) =>
    h(
      "section.card",
      h("h2", title, total > 0 && h(`span.badge.${tone}`, number(total))),
      items.length ? list(items, make, 25) : h("p.quiet", none),
      total > items.length &&
        (isLong
          ? h("p.quiet", `The first ${items.length} are listed.`)
          : link(changed({ more: true }), "Show more")),
    );
  const { dataset_count: datasets, job_count: jobs, failed, stale, runs, gaps } = activity;
  return [
    h(
      "p.lead",
      `Search above, or look through the ${count(datasets, "dataset")} and ${count(jobs, "job")} in this catalog.`,
    ),
    h(
      "div.bar",
      h("a.button.primary", { href: "?view=browse" }, "Browse the datasets"),
      action("?view=graph", "See the whole map"),
    ),
    h(
      "div.grid",
      panel("Failed runs", "bad", failed, activity.failed_count, runEntry, "No run has failed."),
      panel(
        "Stale datasets",
        "warning",
        stale,
        activity.stale_count,
        staleEntry,
        "None is known to be out of date.",
      ),
      panel(
        "Recent runs",
        "plain",
        runs,
        activity.run_count,
        runEntry,
        "No run has been reported yet.",
      ),
      panel(
        "Gaps in what is known",
        "warning",
        gaps,
        activity.gap_count,
        gapEntry,
        "None. All that came in was understood.",
      ),
    ),
  ];
}

export const view = ({ more }) => ({
  content: [
    h("h1.hero", "Where does this number come from?"),
    loaded(async (signal) => {
      const activity = await ask("activity", { limit: more ? MANY : FEW }, signal);
      const isEmpty = !activity.dataset_count && !activity.job_count;
      return isEmpty ? howToFill() : overview(activity, more);
    }),
  ],
});
