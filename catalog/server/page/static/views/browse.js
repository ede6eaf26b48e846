// All that the catalog holds, as lists.

import { change } from "../address.js";
import { ask } from "../api.js";
import { h } from "../dom.js";
import { badge, card, datasetLink, empty, jobLink, owners, slot, table, when } from "../parts.js";
import { number } from "../words.js";
import { howToFill } from "./home.js";

const PLACE = ["Kept in", (each) => h("span.quiet", each.namespace)];
const OWNERS = ["Owners", (each) => owners(each.owners)];
const OF_JOBS = [["Name", jobLink], PLACE, OWNERS];
const OF_DATASETS = [
  ["Name", (each) => [datasetLink(each), each.dropped && badge("Dropped", "bad")]],
  PLACE,
  ["Columns", (each) => each.column_count > 0 && number(each.column_count)],
  ["Rows", (each) => each.rows != null && number(each.rows)],
  OWNERS,
  ["Updated", (each) => when(each.updated)],
];
const SECTIONS = [
  ["Datasets", "datasets", OF_DATASETS],
  ["Reports and apps", "exposures", OF_JOBS],
  ["Jobs", "jobs", OF_JOBS],
  ["Tests", "tests", OF_JOBS],
];

function sections(catalog, text) {
  const wanted = text.trim().toLowerCase();
  const fits = (each) =>
    [each.name, each.namespace, ...each.owners].some((word) => word.toLowerCase().includes(wanted));
  const cards = SECTIONS.flatMap(([title, key, columns]) => {
    const items = catalog[key].filter(fits);
    return items.length
      ? [card([title, badge(number(items.length))], table(title, items, columns, { page: 50 }))]
      : [];
  });
  if (cards.length) return cards;
  return wanted ? empty(`Nothing is named like “${text}”`) : howToFill();
}

export function view() {
  const body = slot();
  const narrow = () => change({ text: input.value }, { replace: true });
  const input = h("input", { type: "search", oninput: narrow });
  let asked = null; // once, however many keys are typed while it loads
  const catalog = () =>
    (asked ??= ask("show", {}).catch((error) => {
      asked = null;
      throw error;
    }));
  return {
    title: "Browse",
    content: [h("h1", "Browse"), h("label.field", "Narrow by name, place or owner", input), body],
    update({ text = "" }) {
      input.value = text;
      body.load(async () => sections(await catalog(), text));
    },
  };
}
