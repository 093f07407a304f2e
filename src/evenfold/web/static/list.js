// A scored table, most urgent first. The browser holds it all, and shows a page of it at a time.

import { $, badge, counted, el, fill, listed, risk } from "./dom.js";

const PAGE = 50;
const RISKS_SHOWN = 4;
const UNSCORED = null;

let table, scoredBy, name, onOpen, only, start, opened;

export function showList(reply, model, fileName, open) {
  [table, scoredBy, name, onOpen, only, start, opened] = [reply, model, fileName, open, undefined, 0, null];
  $("list-title").textContent = `${name} · ${counted(table.rows.length, "row")}`;
  $("list-about").textContent = `Most urgent first. Scored by version ${table.version} of ${table.name}.`;
  fill($("account"), table.account.map((line) => el("li", {}, line)));
  $("find-row").value = "";
  const counts = Map.groupBy(table.rows, (row) => row.prediction);
  const choices = [...model.classes.toReversed(), ...(counts.has(UNSCORED) ? [UNSCORED] : [])];
  fill(
    $("filters"),
    filter(undefined, "All", table.rows.length),
    choices.map((choice) => filter(choice, labelOf(choice), counts.get(choice)?.length ?? 0)),
  );
  draw();
  $("listing").hidden = false;
}

/** Coming back from a row, carry on from it. */
export const resumeList = () => opened?.focus();

const labelOf = (prediction) =>
  prediction === UNSCORED ? el("span", { class: "badge none" }, "Not scored") : badge(scoredBy, prediction);

function filter(choice, label, count) {
  const click = ({ currentTarget }) => {
    for (const button of $("filters").children) button.setAttribute("aria-pressed", button === currentTarget);
    [only, start] = [choice, 0];
    draw();
  };
  const attributes = { type: "button", "aria-pressed": choice === undefined, click };
  return el("button", attributes, label, " ", el("strong", {}, `(${count.toLocaleString("en")})`));
}

function draw() {
  const sought = $("find-row").value.trim().toLowerCase();
  const found = (row) => String(row.row) === sought || row.ids.some((id) => id.toLowerCase().includes(sought));
  const rows = table.rows.filter((row) => (only === undefined || row.prediction === only) && (!sought || found(row)));
  const classes = scoredBy.classes.slice(-RISKS_SHOWN).reverse();
  const heading = (text, kind = "") => el("th", { scope: "col", class: kind }, text);
  const headings = [heading("Row"), table.ids.map((id) => heading(id)), heading("Class")];
  headings.push(classes.map((name) => heading(`Risk of ${name}`, "number")), heading("Notes"));
  fill(
    $("rows"),
    el("thead", {}, el("tr", {}, headings)),
    el("tbody", {}, rows.slice(start, start + PAGE).map((row) => line(row, classes))),
  );
  const end = Math.min(start + PAGE, rows.length);
  $("range").textContent = rows.length ? `${start + 1} to ${end} of ${counted(rows.length, "row")}` : "No row matches.";
  $("previous").disabled = start === 0;
  $("next").disabled = end === rows.length;
}

function line(row, classes) {
  const click = ({ currentTarget }) => {
    opened = currentTarget;
    onOpen(scoredBy, row, [`Row ${row.row} of ${name}`, ...row.ids.filter(Boolean)].join(" · "));
  };
  const riskOf = (name) => row.risks[scoredBy.classes.indexOf(name)];
  const riskCell = (name) => el("td", { class: "number", "data-label": name }, !row.problems && risk(riskOf(name)));
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, el("button", { type: "button", class: "link", click }, `Row ${row.row}`)),
    row.ids.map((id, at) => el("td", { "data-label": table.ids[at] }, id)),
    el("td", { class: "class" }, labelOf(row.prediction)),
    classes.map(riskCell),
    el("td", { class: "notes" }, notes(row)),
  );
}

function notes({ problems, plausible, prediction, warnings }) {
  if (problems) return Object.values(problems).slice(0, 3).join(" ");
  const others = plausible.filter((name) => name !== prediction);
  const parts = [
    others.length && `${listed(others)} cannot be ruled out.`,
    warnings.length && `${counted(warnings.length, "warning")}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

function turn(rows) {
  start += rows;
  draw();
  $("list-title").focus();
}

$("previous").addEventListener("click", () => turn(-PAGE));
$("next").addEventListener("click", () => turn(PAGE));
$("find-row").addEventListener("input", () => {
  start = 0;
  draw();
});
$("download").addEventListener("click", () => {
  // Without the byte order mark, Excel misreads accents.
  const href = URL.createObjectURL(new Blob(["\ufeff", table.csv], { type: "text/csv" }));
  el("a", { href, download: `${name.replace(/\.\w+$/, "")}-results.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
