// Runs, as several views list them.

import { toRun } from "../address.js";
import { breakable, h } from "../dom.js";
import { badge, link, table, when } from "../parts.js";
import { capital, count, duration, number } from "../words.js";

const TONES = { completed: "good", failed: "bad", aborted: "bad", running: "accent" };
const STATES = { unknown: "Not reported" };
const UUID = /^[0-9a-f]{8}-[0-9a-f-]{27}$/i;

export const hasFailed = (run) => TONES[run.state] === "bad";
export const state = (run) => badge(STATES[run.state] ?? capital(run.state), TONES[run.state]);
export const firstLine = (error) =>
  error && h("span.clipped", error.trim().split("\n")[0].slice(0, 400));
export const runTime = (run) => when(run.ended ?? run.started);

/** The end of a UUID, because runs of the same moment share its beginning. */
export const runName = ({ id }) => (UUID.test(id) ? `…${id.slice(-8)}` : id);

const rows = (n) => n != null && number(n);

export const runTable = (runs, { jobs = false } = {}) =>
  table("Runs", runs, [
    jobs
      ? ["Job", (run) => link(toRun(run), breakable(run.job))]
      : ["Run", (run) => h("a.whole", { href: toRun(run) }, runName(run))],
    [
      "State",
      (run) => [
        state(run),
        run.failed_children > 0 && badge(`${count(run.failed_children, "part")} failed`, "bad"),
      ],
    ],
    ["When", runTime],
    ["Took", (run) => duration(run.duration)],
    ["Rows read", (run) => rows(run.rows_read)],
    ["Rows written", (run) => rows(run.rows_written)],
    ["Error", (run) => firstLine(run.error)],
  ]);
