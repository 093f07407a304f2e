// The beds, most urgent first. A class is shown as present only while both its data and the server are.

import { NOT_ASSESSED, badge, badgeOf, toneOf, urgency, worseNote } from "./classes.js";
import { $, clock, counted, el, fill } from "./dom.js";
import { exchange, model } from "./server.js";
import { openBed, openedBed } from "./recording.js";
import { goTo } from "./views.js";
import { readWarnings, ruleText } from "./warnings.js";

const LOOK_AGAIN_MS = 1000;
const PATIENCE_MS = 4000;
const NO_ANSWER = { prediction: null };
const STATES = { stopped: "No data", waiting: "No result yet", unknown: "Not known" };

let beds = [];
let heard = null;
/** Each bed keeps its element, so that an update neither moves the focus nor swallows a click. */
const cards = new Map();

async function look() {
  if (model?.server.ward && $("sign-in").hidden) {
    try {
      const ward = await exchange("ward", { signal: AbortSignal.timeout(PATIENCE_MS) });
      [beds, heard] = [ward.beds, new Date()];
      draw(ward.trouble);
    } catch {
      loseContact();
    }
  } else if (heard) loseContact();
  setTimeout(look, LOOK_AGAIN_MS);
}

function loseContact() {
  beds = beds.map((bed) => ({ ...bed, state: "unknown" }));
  const cause = $("sign-in").hidden ? "The server does not answer" : "You have been signed out";
  draw(`${cause}. No bed has been updated${heard ? ` since ${clock(heard)}` : ""}.`);
}

function draw(trouble) {
  say($("ward-alarm"), trouble);
  $("ward-time").textContent = heard ? `Updated at ${clock(heard)}` : "";
  const groups = Map.groupBy(beds, (bed) => STATES[bed.state] ?? bed.answer?.prediction ?? NOT_ASSESSED);
  const counts = [...groups].map(([name, members]) => `${members.length} ${name}`);
  say($("ward-counts"), beds.length ? `${counted(beds.length, "bed")}: ${counts.join(", ")}` : "No bed is sending data.");
  for (const [file, card] of cards) {
    if (!beds.some((bed) => bed.file === file)) cards.delete(file) && card.remove();
  }
  const focused = document.activeElement;
  beds.forEach((bed, at) => {
    const [card, there] = [cardOf(bed), $("beds").children[at]];
    if (card !== there) $("beds").insertBefore(card, there ?? null);
  });
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  markOpenedBed();
}

/** A screen reader announces a live region each time that it is written to. */
function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function markOpenedBed() {
  const opened = openedBed();
  const bed = opened && beds.find(({ file }) => file === opened.file);
  const current = !opened || bed?.state === "live";
  if (bed && bed.case_id !== opened.case_id) openBed(bed);
  say($("bed-alarm"), current ? "" : `${STATES[bed?.state ?? "stopped"]} for ${opened.name}. This is not the present state.`);
  $("strip").classList.toggle("stale", !current);
}

function cardOf(bed) {
  if (!cards.has(bed.file)) {
    const click = () => {
      goTo("trace");
      openBed(beds.find(({ file }) => file === bed.file));
    };
    cards.set(bed.file, el("li", {}, el("button", { type: "button", click }, bed.name), el("div")));
  }
  const card = cards.get(bed.file);
  card.className = `bed ${bed.state === "live" ? toneOf(model, bed.answer ?? NO_ANSWER) : "none silent"}`;
  fill(card.lastChild, bed.state === "live" ? present(bed) : absent(bed));
  return card;
}

function present({ answer, trouble, baseline, class_seconds }) {
  return [
    el("h2", {}, badgeOf(model, answer ?? NO_ANSWER)),
    el("p", {}, trouble ?? reasons(answer)),
    Number.isFinite(baseline) && el("p", { class: "quiet" }, `Baseline ${Math.round(baseline)} bpm`),
    answer?.prediction && el("p", { class: "quiet" }, `In this class for ${span(class_seconds)}`),
  ];
}

function reasons(answer) {
  const { rules, obstacles } = readWarnings(model, answer.warnings);
  if (answer.prediction === null) return obstacles.slice(0, 2).join(" ");
  const worse = worseNote(model, answer);
  return rules.length ? `${ruleText(rules)} ${worse}` : worse;
}

/** A last result is recalled only if it was a flag. */
function absent({ state, answer, trouble, silent_seconds }) {
  const flagged = answer?.prediction && ["middle", "high"].includes(urgency(model, answer.prediction));
  return [
    el("h2", {}, el("span", { class: "badge none" }, STATES[state])),
    state === "stopped" && el("p", {}, `Nothing has arrived for ${span(silent_seconds)}. Check the bed and its monitor.`),
    state === "stopped" && trouble && el("p", { class: "quiet" }, trouble),
    flagged && el("p", {}, "Last result: ", el("strong", {}, badge(model, answer.prediction))),
  ];
}

function span(seconds) {
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : counted(Math.floor(seconds / 3600), "hour");
}

// A browser slows the timers of a tab that is out of sight, so what it shows on coming back may be old.
document.addEventListener("visibilitychange", () => heard && Date.now() - heard > PATIENCE_MS && loseContact());
look();
