// What only a printed page shows.

import { dateAndTime, el, titleOf, withUnit } from "./dom.js";

const entry = (term, text) => el("div", {}, el("dt", {}, term), el("dd", {}, text));

/** Whose result it is, from when and from which version. The patient's line is left to fill in by hand. */
export function letterhead(model, source, time) {
  return el(
    "dl",
    { class: "letterhead" },
    entry("Patient", ""),
    source && entry("Case", source),
    time && entry("Assessed", dateAndTime(time)),
    entry("Model", `Version ${model.version} of ${model.name}`),
  );
}

export function valueList(features, values) {
  return el("dl", { class: "values" }, features.map((each) => entry(titleOf(each), withUnit(each, values[each.name]))));
}
