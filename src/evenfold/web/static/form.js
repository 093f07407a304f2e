// The form, made from the model's contract. The server checks the values; this shows what it says.

import { $, el, fill, own, titleOf } from "./dom.js";

const MANY_FIELDS = 30;

let fields = new Map();

export function buildForm(model) {
  const kept = getValues();
  const { features } = model.contract;
  const sections = new Map();
  fields = new Map(features.map((feature, at) => [feature.name, field(model, feature, `field-${at}`)]));
  for (const { feature, node } of fields.values()) {
    const name = feature.section || (feature.kind === "number" ? "Measurements" : "Categories");
    sections.set(name, [...(sections.get(name) ?? []), node]);
  }
  const groups = [...sections].map(([name, nodes]) => el("fieldset", {}, el("legend", {}, name), el("div", {}, nodes)));
  fill($("fields"), groups);
  $("find-field").hidden = features.length <= MANY_FIELDS;
  setValues(kept);
}

export function field(model, feature, id) {
  const attributes = { id, name: id, "aria-describedby": `${id}-hint ${id}-error` };
  const usual = own(model.usual, feature.name);
  const input = feature.kind === "number" ? numberInput(feature, usual, attributes) : el("select", attributes);
  const [low, high] = (usual ?? []).map((value) => Number(value.toPrecision(4)));
  const range = usual && `usually ${low === high ? low : `${low} to ${high}`}`;
  const hint = [titleOf(feature) !== feature.name && feature.name, range].filter(Boolean).join(" · ");
  const error = el("p", { id: `${id}-error`, class: "error" });
  const node = el(
    "div",
    { class: "field" },
    el("label", { for: id }, titleOf(feature), feature.unit && el("span", { class: "unseen" }, ` (${feature.unit})`)),
    el("div", { class: "box" }, input, feature.unit && el("span", { "aria-hidden": true }, feature.unit)),
    el("div", {}, el("p", { id: `${id}-hint`, class: "quiet" }, hint), error),
  );
  return { feature, node, input, error, levels: feature.kind === "category" && model.levels[feature.name] };
}

function numberInput(feature, usual, attributes) {
  // A field of the type "number" would silently read 1,5 as 15. A phone's keypad for decimals has no minus.
  const unsigned = (feature.possible ?? usual ?? [-1])[0] >= 0;
  return el("input", { ...attributes, inputmode: unsigned ? "decimal" : "text", spellcheck: "false" });
}

export const getValues = () => Object.fromEntries([...fields].map(([name, field]) => [name, field.input.value]));

export function setValue({ input, levels }, value) {
  if (levels) {
    const sorted = levels.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const choices = new Set(["", ...sorted, value, "Something else"]);
    fill(input, [...choices].map((level) => el("option", { value: level }, level || "Not known")));
  }
  input.value = value;
}

export function setValues(values) {
  for (const [name, field] of fields) setValue(field, String(own(values, name) ?? ""));
  showProblems({});
}

/** Put each message beside its field. It stays until that field is changed. */
export function showProblems(problems) {
  for (const [name, field] of fields) mark(field, own(problems, name) ?? "");
  if (faultyFields().length) showOnly(($("find-field").value = ""));
}

export const faultyFields = () => $("fields").querySelectorAll("[aria-invalid=true]");

function mark({ input, error }, message) {
  input.setAttribute("aria-invalid", Boolean(message));
  error.textContent = message;
}

function showOnly(text) {
  for (const { feature, node } of fields.values()) {
    node.hidden = !`${feature.name} ${titleOf(feature)}`.toLowerCase().includes(text.trim().toLowerCase());
  }
  for (const group of $("fields").children) group.hidden = !group.querySelector(".field:not([hidden])");
}

$("find-field").addEventListener("input", (event) => showOnly(event.target.value));
$("fields").addEventListener("input", ({ target }) => mark({ input: target, error: $(`${target.id}-error`) }, ""));
