// A dataset's summary and its columns.

import { pick, toColumn, toDataset, toImpact, toRun } from "../address.js";
import { ask } from "../api.js";
import { h, joined } from "../dom.js";
import {
  badge,
  card,
  datasetLink,
  facts,
  gapNotice,
  jobLink,
  link,
  list,
  loaded,
  table,
  tag,
  when,
} from "../parts.js";
import { number } from "../words.js";
import { datasetHeading } from "./heading.js";
import { firstLine, runTable } from "./run_list.js";

const ORIGINS = {
  source: "Starts here",
  derived: "From other data",
  generated: "Made by a job",
  unknown: "Not known",
};

function inheritedTag({ tag, path, exact }) {
  const title = `${exact ? "Comes" : "May come"} from ${path[0]}`;
  return h("span.badge.plain", { title }, `${exact ? "" : "perhaps "}${tag}, inherited`);
}

function columns(about) {
  const { namespace, name } = about;
  if (!about.columns.length) return h("p.quiet", "Nothing has reported its columns.");
  const trace = (column) => [
    link(toColumn(namespace, name, column.name), column.name),
    about.key.includes(column.name) && badge("key"),
  ];
  const impact = ({ name: column }) =>
    h(
      "a.whole",
      {
        href: toImpact(namespace, name, column),
        "aria-label": `What would break without ${column}?`,
      },
      "What would break?",
    );
  return [
    h("p.quiet", "Choose a column to see where it comes from, and where it goes."),
    table("Columns", about.columns, [
      ["Name", trace],
      ["Type", ({ type }) => type && h(type.length > 24 ? "code" : "code.whole", type)],
      [
        "About",
        (column) => [
          column.description && h("div", column.description),
          column.tags.map(tag),
          column.inherited.map(inheritedTag),
        ],
      ],
      ["Origin", (column) => h("span.quiet.whole", ORIGINS[column.origin])],
      ["Without it", impact],
    ]),
  ];
}

function neighbours(about) {
  const part = (title, items, make) =>
    items.length > 0 && card([title, badge(number(items.length))], list(items, make, 6));
  const jobs = (isWanted) => about.jobs.filter(({ access }) => isWanted(access));
  return [
    part("Comes from", about.upstream, datasetLink),
    part(
      "Made by",
      jobs((access) => access === "write"),
      jobLink,
    ),
    part("Feeds", about.downstream, datasetLink),
    part("Used by", [...about.exposures, ...jobs((access) => access !== "write")], jobLink),
    part("Tested by", about.tests, jobLink),
  ];
}

function summary(about) {
  const failure = about.last_failure;
  const overview = facts(
    ["Owners", about.owners.join(", ") || h("span.quiet", "Nobody is named")],
    [
      "Updated",
      about.updated && [
        when(about.updated),
        about.updated_by && [", by ", link(toRun(about.updated_by), about.updated_by.job)],
      ],
    ],
    [
      "Rows",
      about.rows != null &&
        link(toDataset(about.namespace, about.name, "rows"), number(about.rows)),
    ],
    ["Tags", [...about.tags.map(tag), ...about.inherited.map(inheritedTag)]],
    ["Also called", joined(about.aliases.map((each) => each.name))],
  );
  return [
    about.dropped &&
      h("p.notice.bad", "This dataset has been dropped. Its history shows what it was."),
    failure &&
      h(
        "p.notice.bad",
        link(toRun(failure), "The last attempt to update it failed."),
        " ",
        firstLine(failure.error),
      ),
    gapNotice(about.gaps),
    h(
      "div.sided",
      h(
        "div.stack",
        h("div.card", about.description && h("p.prose", about.description), overview),
        card(["Columns", badge(number(about.columns.length))], columns(about)),
        about.runs.length > 0 && card("Latest updates", runTable(about.runs, { jobs: true })),
      ),
      h("div.stack", neighbours(about)),
    ),
  ];
}

export const view = (params) => ({
  title: params.dataset,
  content: [
    datasetHeading(params, "dataset"),
    loaded(async (signal) => {
      const about = await ask("show", pick(params, "namespace", "dataset"), signal);
      return about.type === "dataset" ? summary(about) : link("?view=browse", "Choose a dataset");
    }),
  ],
});
