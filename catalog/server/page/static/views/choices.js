// Controls that several views share.

import { change, pick } from "../address.js";
import { ask } from "../api.js";
import { fill, h } from "../dom.js";

/** A choice among the dataset's columns, which come later. The first option stands for none. */
export function columnChoice(none, onchange, label = (name) => name) {
  const select = h("select", { onchange: () => onchange(select.value || null) });
  let [names, known] = [[], null];
  function offer(column) {
    const all = column && !names.includes(column) ? [...names, column] : names;
    fill(
      select,
      h("option", { value: "" }, none),
      all.map((name) => h("option", { value: name }, label(name))),
    );
    select.value = column ?? "";
  }
  /** The columns are asked for once `first`, which matters more, has come. */
  async function update(params, first) {
    const subject = pick(params, "namespace", "dataset");
    const isNew = JSON.stringify(subject) !== known;
    if (isNew) [names, known] = [[], JSON.stringify(subject)];
    offer(params.column);
    if (!isNew || !params.dataset) return;
    await first;
    // If this fails, so does the view's own question, which says why.
    const about = await ask("show", subject).catch(() => null);
    if (JSON.stringify(subject) !== known) return;
    names = about?.columns.map((each) => each.name) ?? [];
    offer(select.value || null);
  }
  return { select, update };
}

export function indirectSwitch() {
  const input = h("input", {
    type: "checkbox",
    role: "switch",
    onchange: () => change({ indirect: input.checked }),
  });
  const title = "Also show what filters, joins, groups or sorts, without giving a value";
  return {
    element: h("label.toggle", { title }, input, "Show indirect influences"),
    update: (params) => (input.checked = Boolean(params.indirect)),
  };
}
