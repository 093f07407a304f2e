// A scored table, in the server's order. The browser holds it all, and shows a page of it at a time.

import { badge, badgeOf, worseNote } from "./classes.js";
import { $, counted, el, fill, risk } from "./dom.js";
import { readWarnings, ruleText } from "./warnings.js";

const PAGE = 50;
const RISKS_SHOWN = 4;
const CSV_RECORD = /[^"\n]*(?:"[^"]*"[^"\n]*)*\n/g;

let table, scoredBy, name, onOpen, only, start, opened, matching;

export function showList(reply, model, fileName, open) {
  [table, scoredBy, name, onOpen, only, start, opened] = [reply, model, fileName, open, undefined, 0, null];
  const order = model.contract.label.ordered ? "Most urgent first." : "In the file's order, after any not assessed.";
  $("list-title").textContent = `${name} · ${counted(table.rows.length, "row")}`;
  $("list-about").textContent = `${order} Scored by version ${table.version} of ${table.name}.`;
  fill($("account"), table.account.map((line) => el("li", {}, line)));
  $("find-row").value = "";
  const groups = Map.groupBy(table.rows, (row) => row.prediction);
  const choices = model.classes.toReversed().toSpliced(-1, 0, ...(groups.has(null) ? [null] : []));
  fill(
    $("filters"),
    filter(undefined, "All", table.rows.length),
    choices.map((choice) => filter(choice, badge(model, choice), groups.get(choice)?.length ?? 0)),
  );
  draw();
  $("listing").hidden = false;
}

/** Coming back from a row, carry on from it. */
export const resumeList = () => opened?.focus();

function filter(choice, label, count) {
  const click = ({ currentTarget }) => {
    for (const button of $("filters").children) button.setAttribute("aria-pressed", button === currentTarget);
    [only, start] = [choice, 0];
    draw();
  };
  const attributes = { type: "button", "aria-pressed": choice === undefined, click };
  return el("button", attributes, label, " ", el("strong", {}, `(${count.toLocaleString("en")})`));
}

/** The rows that `text` names in full, by number or by an id, and then those with an id that holds it. */
function search(rows, text) {
  const sought = text.trim().toLowerCase().replace(/\s+/g, " ");
  if (!sought) return rows;
  const number = Number(/^(?:row ?)?(\d+)$/.exec(sought)?.[1]);
  const closeness = (row) => {
    const ids = row.ids.map((id, at) => [id.toLowerCase(), `${table.ids[at]} ${id}`.toLowerCase()]);
    if (row.row === number) return "numbered";
    if (ids.flat().includes(sought)) return "whole";
    return ids.some(([id]) => id.includes(sought)) ? "part" : "none";
  };
  const { numbered = [], whole = [], part = [] } = Object.groupBy(rows, closeness);
  // A bare number is more likely a patient's than a row's.
  return sought.startsWith("row") ? numbered.concat(whole, part) : whole.concat(numbered, part);
}

function draw() {
  matching = search(table.rows.filter((row) => only === undefined || row.prediction === only), $("find-row").value);
  const classes = scoredBy.classes.slice(-RISKS_SHOWN).reverse();
  const visible = matching.slice(start, start + PAGE);
  // A column that the list has no room for still shows where it is why a row was found.
  const sought = $("find-row").value.trim().toLowerCase();
  const isFound = (at) => sought && visible.some((row) => row.ids[at].toLowerCase().includes(sought));
  const columns = [...new Set([...table.listed_ids, ...[...table.ids.keys()].filter(isFound).slice(0, 2)])];
  const heading = (text, kind = "") => el("th", { scope: "col", class: kind }, text);
  const headings = [heading("Row"), columns.map((at) => heading(table.ids[at])), heading("Class")];
  headings.push(classes.map((name) => heading(`Risk of ${name}`, "number")), heading("Notes"));
  fill(
    $("rows"),
    el("thead", {}, el("tr", {}, headings)),
    el("tbody", {}, visible.map((row) => line(row, columns, classes))),
  );
  const [end, all] = [Math.min(start + PAGE, matching.length), counted(matching.length, "row")];
  $("range").textContent = matching.length ? `${start + 1} to ${end} of ${all}` : "No row matches.";
  $("download").textContent = `Download ${all}, as listed`;
  $("download").disabled = !matching.length;
  $("previous").disabled = start === 0;
  $("next").disabled = end === matching.length;
}

function line(row, columns, classes) {
  const click = ({ currentTarget }) => {
    opened = currentTarget;
    const ids = columns.filter((at) => row.ids[at]).map((at) => `${table.ids[at]} ${row.ids[at]}`);
    onOpen(scoredBy, row, [`Row ${row.row} of ${name}`, ...ids].join(" · "));
  };
  const hasRisks = row.prediction !== null && row.status !== "rule";
  const riskOf = (name) => hasRisks && risk(row.risks[scoredBy.classes.indexOf(name)]);
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, el("button", { type: "button", class: "link", click }, `Row ${row.row}`)),
    columns.map((at) => el("td", { "data-label": table.ids[at] }, row.ids[at])),
    el("td", { class: "class" }, badgeOf(scoredBy, row)),
    classes.map((name) => el("td", { class: "number", "data-label": name }, riskOf(name))),
    el("td", { class: "notes" }, notes(row)),
  );
}

function notes(row) {
  if (row.problems) return Object.values(row.problems).slice(0, 3).join(" ");
  const { rules, obstacles, cautions } = readWarnings(scoredBy, row.warnings);
  const [first, ...more] = rules.length ? [] : [...obstacles, ...cautions]; // they would bury the rule
  const parts = [
    rules.length && ruleText(rules),
    row.prediction !== null && worseNote(scoredBy, row),
    first,
    more.length && `And ${counted(more.length, "more warning")}.`,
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
  const [header, ...records] = table.csv.match(CSV_RECORD);
  // Without the byte order mark, Excel misreads accents.
  const parts = ["\ufeff", header, matching.map((row) => records[row.position]).join("")];
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  el("a", { href, download: `${name.replace(/\.\w+$/, "")}-results.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
