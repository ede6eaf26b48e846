// Where does it come from, and where does it go? The map around a dataset or a job, or all of it.

import { change } from "../address.js";
import { fill, h } from "../dom.js";
import { columnChoice, indirectSwitch } from "./choices.js";
import { explorer } from "./explorer.js";
import { carryColumn, datasetHeading, heading, jobHeading } from "./heading.js";

const REACHES = {
  0: "Only the path",
  1: "1 step",
  2: "2 steps",
  4: "4 steps",
  100: "All the way",
};

function headingOf(params) {
  if (params.dataset) return datasetHeading(params, "graph");
  return params.job ? jobHeading(params, "graph") : heading("All datasets and jobs", "Map");
}

const titleOf = ({ dataset, job, column }) =>
  dataset || job ? `Map of ${dataset ?? job}${column ? `.${column}` : ""}` : "Map";

export function view() {
  const map = explorer();
  const top = h("div");
  function redraw(changes) {
    map.leavePlace();
    change(changes);
  }
  const column = columnChoice("None", (name) => {
    const pathless = !name && reach.value === "0" && { up: null, down: null };
    redraw({ column: name, chosen: null, ...pathless });
  });
  const options = Object.entries(REACHES).map(([value, name]) => h("option", { value }, name));
  const reach = h(
    "select",
    { onchange: () => redraw({ up: reach.value, down: reach.value }) },
    options,
  );
  const indirect = indirectSwitch();
  const [columnField, reachField] = [
    h("label.inline", "Follow a column", column.select),
    h("label.inline", "How far", reach),
  ];
  let subject;
  return {
    wide: true,
    content: [top, h("div.bar.tools", columnField, reachField, indirect.element), map.element],
    title: titleOf,
    update(params) {
      const now = JSON.stringify([params.namespace, params.dataset, params.job]);
      if (now !== subject) fill(top, headingOf(params));
      subject = now;
      carryColumn(params);
      columnField.hidden = !params.dataset;
      reachField.hidden = !params.dataset && !params.job;
      reach.options[0].disabled = !params.column;
      reach.value = params.up ?? 2;
      indirect.update(params);
      column.update(params, map.show(params));
    },
  };
}
