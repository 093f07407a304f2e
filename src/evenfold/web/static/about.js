// What the model is, and how well it did on cases that it had not seen.

import { $, badge, counted, el, fill, percent } from "./dom.js";

export function buildAbout(model) {
  const { contract, metrics, classes } = model;
  const interval = `${percent(metrics.balanced_accuracy_low)} to ${percent(metrics.balanced_accuracy_high)}`;
  const learned = `${counted(model.rows, "row")} in ${counted(model.groups, "group")}`;
  const number = (tag, text) => el(tag, { class: "number" }, text);
  const line = (name) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, badge(model, name)),
      number("td", percent(model.prior[name])),
      number("td", percent(metrics.recall[name])),
    );
  $("version").textContent = `Version ${model.version} · balanced accuracy ${percent(metrics.balanced_accuracy)}`;
  fill(
    $("about"),
    el("h2", {}, `Version ${model.version} of ${model.name}`),
    contract.description && el("p", {}, contract.description),
    el("h3", {}, "How well it does"),
    el(
      "p",
      { class: "score" },
      el("strong", {}, percent(metrics.balanced_accuracy)),
      ` balanced accuracy (95% interval ${interval})`,
    ),
    el(
      "p",
      {},
      `That is the share of each class that it recognised, averaged over the classes; guessing would score ` +
        `${percent(1 / classes.length)}. It learned from ${learned}, and each test of it used ` +
        "groups that were kept out of training. The report says how the rows were grouped.",
    ),
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, el("th", {}, "Class"), number("th", "Share of the rows"), number("th", "Recognised"))),
      el("tbody", {}, classes.map(line)),
    ),
    el("h3", {}, "Reading a result"),
    el(
      "ul",
      {},
      el("li", {}, "The risks hold where the classes are as common as above. Elsewhere they run too high or too low."),
      el(
        "li",
        {},
        `The flagged class and those that cannot be ruled out are meant to include the true class in ` +
          `${Math.round(100 * model.coverage)} of 100 cases. A class that is not listed is still possible.`,
      ),
      el("li", {}, "A usual range holds 9 in 10 of the rows it learned from. It is not a healthy range."),
    ),
    el(
      "p",
      { class: "links" },
      el("a", { href: "report", target: "_blank", rel: "noopener" }, "The full report"),
      el("a", { href: "docs", target: "_blank", rel: "noopener" }, "The REST interface"),
    ),
    contract.credit && el("p", { class: "quiet" }, `Data: ${contract.credit}`),
  );
}
