// All the matches of a search.

import { toNode } from "../address.js";
import { ask } from "../api.js";
import { breakable, h } from "../dom.js";
import { badge, card, empty, link, loaded, table, tag } from "../parts.js";
import { reason } from "../search.js";
import { count, kind } from "../words.js";

const LIMIT = 500;

function about(match) {
  const text = (match.matched !== "tag" && reason(match)) || match.description;
  return text && h("span.clipped", text);
}

const COLUMNS = [
  ["Name", (match) => link(toNode(match), breakable(match.name))],
  ["Kind", (match) => badge(kind(match.type))],
  ["Kept in", (match) => h("span.quiet", match.namespace)],
  ["Tags", (match) => match.tags.map(tag)],
  ["About", about],
];

export function view({ text = "" }) {
  const title = text.startsWith("tag:") ? `Tagged “${text.slice(4)}”` : `Matches for “${text}”`;
  const found = loaded(async (signal) => {
    const { matches, truncated } = await ask("search", { text, limit: LIMIT }, signal);
    if (!matches.length) {
      const hint = h(
        "p",
        "Search looks at names, tags, owners and descriptions. To find a value, open a dataset's rows.",
      );
      return empty("Nothing matches", hint, link("?view=browse", "Browse the datasets"));
    }
    const total = count(matches.length, "match", "matches");
    return card(truncated ? `The best ${total}` : total, table("Matches", matches, COLUMNS));
  });
  return { title, content: [h("h1", title), found] };
}
