// The view of one case: ways to fill the form, and a result that always belongs to the values shown.

import { $, byFeature, counted, el, fill, shortList } from "./dom.js";
import { buildForm, faultyFields, getValues, setValues, showProblems } from "./form.js";
import { letterhead, valueList } from "./paper.js";
import { resultOf } from "./result.js";
import { model, post } from "./server.js";

const EXAMPLES_SHOWN = 6;
const INVITATION = "Enter every value that is known, or load an example, then choose Assess.";
const USUAL = "The usual ranges beside the fields are those of the cases it learned from. They are not healthy ranges.";

/** Counts the changes to the form, so that a late answer to earlier values is dropped. */
let edition = 0;
/** Where the values came from, until one of them is changed. */
let origin = "";
/** The case number that was last sent. It must not pass to other values unless it is typed again. */
let sentId = "";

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
  load({ ...byFeature(scoredBy, row.values), ...row.refused }, from, row.problems);
  $("origin").hidden = !inList;
}

/** Empty the form and the result. Returns a test of whether nothing has been entered since. */
export function clearCase() {
  load({}, "");
  const cleared = edition;
  return () => cleared === edition;
}

function load(values, from, problems) {
  startCase(from);
  $("case-id").value = "";
  setValues(values);
  showProblems(problems ?? {});
  if (from) assess();
  else say(INVITATION);
}

function startCase(from) {
  edition += 1;
  origin = from;
  $("origin").hidden = true;
  $("form-error").textContent = "";
}

async function assess() {
  const asked = ++edition;
  const values = getValues();
  $("form-error").textContent = "";
  if (faultyFields().length) return refuse();
  if (Object.values(values).every((value) => !value.trim())) {
    $("form-error").textContent = "Enter at least one value.";
    return say(INVITATION);
  }
  say("Assessing…");
  const caseId = (sentId = $("case-id").value.trim());
  try {
    // An example is nobody's case, and a row of a file has been counted with its file.
    const reply = await post(`case?record=${!origin}`, JSON.stringify({ case_id: caseId, ...values }));
    if (asked !== edition) return;
    showProblems(reply.problems ?? {});
    if (reply.problems) refuse();
    else show(reply.answer, reply.values, origin || (caseId && `Case ${caseId}`));
  } catch (error) {
    if (asked !== edition) return;
    $("form-error").textContent = error.message;
    say("There is no result.");
  }
}

function show(answer, values, source) {
  const back = !$("origin").hidden && $("origin").firstChild.cloneNode(true);
  fill($("result"), resultOf(model, answer, values, source), el("p", { class: "quiet usual" }, USUAL), back);
  fill($("case-sheet"), letterhead(model, source, new Date()), valueList(model.contract.features, values));
  $("print-case").disabled = false;
  $("result").scrollTop = 0;
  $("result").focus({ preventScroll: true });
  const { top } = $("result").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) $("result").scrollIntoView();
}

function refuse() {
  $("form-error").textContent = `Correct ${counted(faultyFields().length, "value")}.`;
  say("There is no result until the marked values are corrected.");
  faultyFields()[0]?.focus();
}

function say(text) {
  fill($("result"), el("h2", {}, "Result"), el("p", { class: "quiet" }, text));
  fill($("case-sheet"));
  $("print-case").disabled = true;
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  assess();
});
$("form").addEventListener("input", ({ target }) => {
  startCase("");
  if (target !== $("case-id") && $("case-id").value.trim() === sentId) $("case-id").value = "";
  sentId = "";
  say("Choose Assess to see the result for these values.");
});
$("clear").addEventListener("click", clearCase);
$("print-case").addEventListener("click", () => print());
