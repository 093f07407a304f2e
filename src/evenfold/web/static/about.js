// What the model is, and how well it did on cases that it had not seen.

import { NOT_ASSESSED, badge, meaningOf } from "./classes.js";
import { $, counted, el, fill, percent } from "./dom.js";

const MEANINGS = {
  balanced_accuracy: (classes) =>
    "Balanced accuracy is the share of each class that it recognised, averaged over the classes. " +
    `Guessing would score ${percent(1 / classes.length)}.`,
  roc_auc: () => "The ROC area is how often it ranks a case of a class above one of another. Guessing would score 0.5.",
  average_precision: () => "Average precision is how many of the cases that it ranks highest truly have the class.",
  log_loss: () => "Log loss is how far its risks were from what happened. Lower is better.",
};

const figure = (metric, value) => (metric === "balanced_accuracy" ? percent(value) : value.toFixed(3));

export function buildAbout(model) {
  const { contract, scores } = model;
  const [leading] = scores;
  const noun = contract.group?.noun ?? "group";
  const headline = `${leading.title} ${figure(leading.metric, leading.value)} ${leading.where}`;
  $("version").textContent = `Version ${model.version} · ${headline}`;
  fill(
    $("about"),
    el("h2", {}, `Version ${model.version} of ${model.name}`),
    contract.description && el("p", {}, contract.description),
    el("h3", {}, "How well it does"),
    scores.map(score),
    el(
      "p",
      {},
      `${MEANINGS[leading.metric](model.classes)} It learned from ${counted(model.rows, "case")} of ` +
        `${counted(model.groups, noun)}. Each test used ${noun}s that it had not learned from.`,
    ),
    classTable(model, leading),
    el("h3", {}, "Reading a result"),
    el("ul", {}, advice(model).map((text) => el("li", {}, text))),
    contract.rules.length > 0 && [
      el("h3", {}, "Clinical rules, which hold whatever the model says"),
      el("ul", {}, contract.rules.map((rule) => el("li", {}, el("strong", {}, `At least ${rule.at_least}: `), rule.reason))),
    ],
    el(
      "p",
      { class: "links" },
      el("a", { href: "report", target: "_blank", rel: "noopener" }, "The full report"),
      el("a", { href: "docs", target: "_blank", rel: "noopener" }, "The REST interface"),
    ),
    contract.credit && el("p", { class: "quiet" }, `Data: ${contract.credit}`),
  );
}

function score({ metric, title, where, value, low, high }) {
  const interval = `95% interval ${figure(metric, low)} to ${figure(metric, high)}`;
  return el("p", { class: "score" }, el("strong", {}, figure(metric, value)), ` ${title} ${where} (${interval})`);
}

function classTable(model, { recall, where }) {
  const number = (tag, text) => el(tag, { class: "number" }, text);
  const line = (name) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, badge(model, name), el("p", { class: "quiet" }, meaningOf(model, name))),
      number("td", percent(model.prior[name])),
      number("td", Number.isFinite(recall[name]) ? percent(recall[name]) : "not known"),
    );
  const headings = [el("th", {}, "Class"), number("th", "Share of the cases"), number("th", `Recognised ${where}`)];
  return el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, model.classes.map(line)));
}

const advice = (model) =>
  [
    model.guarded &&
      `“${NOT_ASSESSED}” means that values are missing, do not fit together, or are unlike any that it learned ` +
        "from. Such a case may be in any class.",
    !model.contract.label.ordered && "Nobody has said which class is urgent, so none is shown as urgent or as safe.",
    "The risks hold where the classes are as common as above. Elsewhere they run too high or too low.",
    "The flagged class and those that cannot be ruled out are meant to include the true class in " +
      `${Math.round(100 * model.coverage)} of 100 cases. A class that is not listed is still possible.`,
    "A usual range holds 9 in 10 of the cases it learned from. It is not a healthy range.",
  ].filter(Boolean);
