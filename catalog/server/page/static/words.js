// Plain words for the API's values.

export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const distinct = (items) => [
  ...new Set(items.filter((each) => each != null && each !== "")),
];

const KINDS = { exposure: "Report or app", rowset: "Rows" };
export const kind = (type) => KINDS[type] ?? capital(type);

export const moment = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  if (seconds < -60 || seconds >= 14 * 86400) return moment(time);
  if (seconds < 60) return "just now";
  const [size, unit] = [
    [86400, "day"],
    [3600, "hour"],
    [60, "minute"],
  ].find(([each]) => seconds >= each);
  return `${count(Math.floor(seconds / size), unit)} ago`;
}

export function duration(seconds) {
  if (seconds == null) return null;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const lastPart = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Such as "clinic.xlsx, sheet March, line 4". */
export const place = ({ file, sheet, line }) =>
  distinct([
    file && lastPart(file),
    sheet && `sheet ${sheet}`,
    file && line && `line ${line}`,
  ]).join(", ");

const INFLUENCES = {
  join: "matches rows",
  filter: "filters rows",
  group_by: "groups rows",
  sort: "sorts rows",
  window: "frames a window",
  conditional: "decides a condition",
};
const FLOWS = { identity: "copied", aggregation: "summed up", transformation: "computed" };

/** How an edge's source bears on its target, with any doubt about it. */
export function bearing(edge) {
  const how =
    edge.kind === "indirect"
      ? (INFLUENCES[edge.subtype] ?? "has an influence")
      : FLOWS[edge.subtype];
  const doubts = [edge.basis === "inferred" && "guessed from the data", !edge.exact && "possibly"];
  return [how, ...doubts].filter(Boolean).join(", ");
}
