// The view of one case: ways to fill the form, and a result that always belongs to the values shown.

import { $, counted, el, fill, shortList } from "./dom.js";
import { buildForm, getValues, setValues, showProblems } from "./form.js";
import { resultOf } from "./result.js";
import { model, post } from "./server.js";

const EXAMPLES_SHOWN = 6;
const INVITATION = "Enter the values, or load an example, then choose Assess. Leave a field empty if it is not known.";

/** Counts the changes to the form, so that a late answer to earlier values is dropped. */
let edition = 0;
let origin = "";

export function buildCase() {
  buildForm(model);
  const example = (name) =>
    el("button", { type: "button", click: () => load(model.examples[name], "Made-up example") }, name);
  const names = model.classes.filter((_, at) => at === 0 || at > model.classes.length - EXAMPLES_SHOWN);
  fill($("examples"), el("span", { class: "quiet" }, "Made-up examples"), names.map(example));
  const order = shortList(model.contract.features.map((feature) => feature.name), 40);
  $("paste-order").textContent = `Without names, the order must be: ${order}.`;
  say(INVITATION);
}

/** Show a row of a scored table. One that has faults is shown with them, and is not assessed. */
export function openRow(scoredBy, row, from, inList) {
  const values = Object.fromEntries(scoredBy.contract.features.map(({ name }, at) => [name, row.values[at]]));
  load(values, from, row.problems);
  $("origin").hidden = !inList;
}

function load(values, from, problems) {
  edition += 1;
  origin = from;
  $("origin").hidden = true;
  $("form-error").textContent = "";
  setValues(values);
  if (problems) refuse(problems);
  else if (from) assess();
  else say(INVITATION);
}

async function assess() {
  const asked = ++edition;
  const values = getValues();
  $("form-error").textContent = "";
  if (Object.values(values).every((value) => !value.trim())) {
    $("form-error").textContent = "Enter at least one value.";
    return;
  }
  say("Assessing…");
  try {
    const reply = await post("case", JSON.stringify(values));
    if (asked !== edition) return;
    if (reply.problems) return refuse(reply.problems);
    showProblems({});
    const back = !$("origin").hidden && $("origin").firstChild.cloneNode(true);
    fill($("result"), resultOf(model, reply.answer, getValues(), origin), back);
    $("result").scrollTop = 0;
    $("result").focus({ preventScroll: true });
    const { top } = $("result").getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) $("result").scrollIntoView();
  } catch (error) {
    if (asked !== edition) return;
    $("form-error").textContent = error.message;
    say("There is no result.");
  }
}

function refuse(problems) {
  $("form-error").textContent = `Correct ${counted(Object.keys(problems).length, "value")}.`;
  say("There is no result until the marked values are corrected.");
  showProblems(problems)?.focus();
}

const say = (text) => fill($("result"), el("h2", {}, "Result"), el("p", { class: "quiet" }, text));

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  assess();
});
$("fields").addEventListener("input", () => {
  edition += 1;
  if (origin && !origin.endsWith(", edited")) origin += ", edited";
  say("Choose Assess to see the result for these values.");
});
$("clear").addEventListener("click", () => load({}, ""));
