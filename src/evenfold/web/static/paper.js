// What only a printed page shows.

import { dateAndTime, el, titleOf, withUnit } from "./dom.js";

/** Whose result it is, from when and from which version. The patient's line is left to fill in by hand. */
export function letterhead(model, source, time) {
  const entry = (term, text) => el("div", {}, el("dt", {}, term), el("dd", {}, text));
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
  const entry = (feature) =>
    el("div", {}, el("dt", {}, titleOf(feature)), el("dd", {}, withUnit(feature, values[feature.name])));
  return el("dl", { class: "values" }, features.map(entry));
}
