// One case's result: the class, the risks, what cannot be ruled out, the warnings, and what drove it.

import { badge, el, listed, risk, shortList, stretch, titleOf, urgency } from "./dom.js";

const DRIVERS_SHOWN = 6;

export function resultOf(model, answer, values, origin) {
  const { prediction, plausible } = answer;
  const riskOf = (name) => answer[`probability_${name}`];
  const likeliest = model.classes.reduce((best, name) => (riskOf(name) > riskOf(best) ? name : best), prediction);
  const others = plausible.filter((name) => name !== prediction);
  return [
    el(
      "div",
      { class: `verdict ${urgency(model, prediction)}` },
      el("p", {}, model.demo && el("strong", {}, "Synthetic demo · "), origin || "Result"),
      el("h2", { id: "prediction" }, badge(model, prediction)),
      el("p", { id: "plausible" }, "Others that cannot be ruled out: ", el("strong", {}, listed(others) || "none")),
    ),
    likeliest !== prediction && el("p", { id: "why" }, why(model, prediction, likeliest, riskOf)),
    warnings(model, answer.warnings),
    el("h3", {}, "Risk of each class"),
    el("ul", { id: "risks", class: "bars" }, model.classes.map((name) => riskBar(model, name, riskOf(name)))),
    el("p", { class: "quiet" }, "The upright line marks how common each class was when the model learned."),
    el("h3", {}, "What drove it"),
    drivers(model, answer.explanation, values),
    el("p", { id: "answered-by", class: "quiet" }, `Answered by version ${answer.model_version} of ${model.name}.`),
  ];
}

/** Why the flagged class is not the most probable one. */
function why(model, flagged, likeliest, riskOf) {
  const opening = `${likeliest} is more likely (${risk(riskOf(likeliest))}), but this case is flagged ${flagged}`;
  const [chance, usual] = [riskOf(flagged), model.prior[flagged]];
  if (model.rule === "balanced") {
    const times = chance < 1.1 * usual ? "a little above" : `${(chance / usual).toFixed(1)} times`;
    return (
      `${opening} because its risk of ${risk(chance)} is ${times} the usual ${risk(usual)}. ` +
      "The model would rather ask for a second look than miss an uncommon case."
    );
  }
  const reason = model.rule === "costs" ? "weighs the harm of each kind of mistake" : "is set to miss few cases";
  return `${opening} because the model ${reason}, and a risk of ${risk(chance)} is too high to pass over.`;
}

function warnings(model, messages) {
  if (!messages.length) return null;
  const missing = [];
  const odd = [];
  // Each starts with its column's name, and one name may start with another.
  const features = model.contract.features.toSorted((a, b) => b.name.length - a.name.length);
  for (const message of messages) {
    const feature = features.find(({ name }) => message.startsWith(`${name}: `));
    const fault = feature && message.slice(feature.name.length + 2);
    if (fault === "missing") missing.push(titleOf(feature));
    else odd.push(feature ? `${titleOf(feature)}: ${fault}.` : message);
  }
  if (missing.length) odd.unshift(`No value for ${shortList(missing, 8)}.`);
  return el(
    "div",
    { id: "warnings", class: "caution" },
    el("strong", {}, "Take extra care with this result"),
    el("ul", {}, odd.map((text) => el("li", {}, text))),
  );
}

function riskBar(model, name, share) {
  const usual = model.prior[name];
  return el(
    "li",
    { class: urgency(model, name) },
    badge(model, name),
    el("span", { class: "track" }, stretch("filled", 0, share), stretch("line", usual, usual)),
    el("strong", {}, risk(share), el("span", { class: "unseen" }, `, usually ${risk(usual)}`)),
  );
}

function drivers(model, { class: name, contributions }, values) {
  const all = model.contract.features
    .map((feature) => {
      const value = values[feature.name].trim();
      const shown = value ? `${value} ${feature.unit ?? ""}` : "no value";
      return { title: titleOf(feature), shown, effect: contributions[feature.name] };
    })
    .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const rows = all.length > DRIVERS_SHOWN + 1 ? all.slice(0, DRIVERS_SHOWN) : all;
  const rest = all.slice(rows.length);
  if (rest.length) {
    rows.push({ title: `The other ${rest.length} together`, effect: rest.reduce((sum, row) => sum + row.effect, 0) });
  }
  const effects = rows.map((row) => row.effect);
  const [low, high] = [Math.min(0, ...effects), Math.max(0.01, ...effects)];
  const at = (effect) => (effect - low) / (high - low);
  const bar = ({ title, shown, effect }) =>
    el(
      "li",
      {},
      el("span", {}, title, shown && ": ", shown && el("span", { class: "quiet value" }, shown)),
      el(
        "span",
        { class: "track" },
        effect > 0 ? stretch("towards", at(0), at(effect)) : stretch("away", at(effect), at(0)),
        stretch("line", at(0), at(0)),
      ),
      el("strong", {}, points(effect)),
    );
  return [
    el(
      "p",
      { class: "quiet" },
      `Percentage points by which each value raised (+) or lowered (−) the risk of ${name}, compared with ` +
        "typical cases. This shows how the model reasons, not what caused the condition.",
    ),
    el("ul", { id: "drivers", class: "bars" }, rows.map(bar)),
  ];
}

function points(effect) {
  const size = Math.abs(100 * effect).toFixed(1);
  return size === "0.0" ? size : `${effect > 0 ? "+" : "−"}${size}`;
}
