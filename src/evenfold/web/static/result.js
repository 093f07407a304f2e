// One result: the class or why there is none, the rules, the risks, the warnings, and what drove it.

import { alsoPossible, badge, badgeOf, meaningOf, toneOf, urgency } from "./classes.js";
import { el, listed, risk, stretch, titleOf, withUnit } from "./dom.js";
import { doubtOf, readWarnings } from "./warnings.js";

const DRIVERS_SHOWN = 6;
const NOTES_SHOWN = 6;

export function resultOf(model, answer, values, origin) {
  const { rules, obstacles, cautions } = readWarnings(model, answer.warnings);
  const abstains = answer.prediction === null;
  const doubts = [!model.guarded && "This model cannot tell when a case is beyond it.", !abstains && obstacles, cautions];
  return [
    verdict(model, answer, rules, origin),
    abstains && notes("obstacles", "What would let it answer", obstacles, "Check these, and assess again."),
    notes("warnings", abstains ? "Also note" : "Take extra care with this result", doubts.flat().filter(Boolean)),
    !abstains && (answer.status === "rule" ? underRule(model, answer, values) : reasoning(model, answer, values)),
    el("p", { class: "answered-by quiet" }, `Answered by version ${answer.model_version} of ${model.name}.`),
  ];
}

function verdict(model, answer, rules, origin) {
  const { prediction } = answer;
  const others = alsoPossible(model, answer);
  const meaning = meaningFor(model, answer);
  return el(
    "div",
    { class: `verdict ${toneOf(model, answer)}` },
    el("p", {}, model.demo && el("strong", {}, "Synthetic demo · "), origin || "Result"),
    el("h2", { class: "prediction" }, badgeOf(model, answer)),
    meaning && el("p", { class: "meaning" }, meaning),
    rules.map((reason) => el("p", { class: "rule" }, el("strong", {}, "Clinical rule: "), reason)),
    prediction !== null &&
      others.length > 0 &&
      el("p", { class: "plausible" }, "Cannot be ruled out: ", el("strong", {}, listed(others))),
  );
}

function meaningFor(model, answer) {
  const { prediction, status } = answer;
  if (prediction === null) return "The model has no ground for an answer, and rules nothing out. This is not a reassuring result.";
  // A class's own meaning may deny anything worse, which a rule never does.
  if (status === "rule" && prediction !== model.classes.at(-1)) return `It is at least ${prediction}, and may be worse.`;
  return doubtOf(answer) ? `${doubtOf(answer)}. This is not a reassuring result.` : meaningOf(model, prediction);
}

function notes(kind, heading, lines, closing) {
  const more = lines.length - NOTES_SHOWN;
  const kept = more > 1 ? [...lines.slice(0, NOTES_SHOWN), `And ${more} more.`] : lines;
  const list = el("ul", {}, kept.map((text) => el("li", {}, text)));
  return lines.length > 0 && el("div", { class: `caution ${kind}` }, el("strong", {}, heading), list, closing);
}

/** The model's risks would talk a rule down, so none is shown. Its drivers are, where it went beyond the rule. */
function underRule(model, answer, values) {
  const holding = model.contract.rules.filter(({ reason }) => answer.warnings.includes(`Rule: ${reason}`));
  const beyond = holding.every((rule) => rule.at_least !== answer.prediction);
  const text = beyond
    ? "The model finds this case more urgent than the rule alone does."
    : "The rule decides this result, whatever the model estimates.";
  const drawn = beyond && answer.explanation && drivers(model, answer.explanation, values);
  return [el("p", { class: "why" }, `${text} No risks are shown.`), drawn];
}

function reasoning(model, answer, values) {
  const { prediction } = answer;
  const riskOf = (name) => answer[`probability_${name}`];
  const likeliest = model.classes.reduce((best, name) => (riskOf(name) > riskOf(best) ? name : best), prediction);
  return [
    likeliest !== prediction && el("p", { class: "why" }, why(model, prediction, likeliest, riskOf)),
    el("h3", {}, "Risk of each class"),
    el("ul", { class: "risks bars" }, model.classes.map((name) => riskBar(model, name, riskOf(name)))),
    el("p", { class: "quiet" }, "The upright line marks how common each class was when the model learned."),
    answer.explanation && drivers(model, answer.explanation, values),
  ];
}

/** Why the flagged class is not the most probable one. */
function why(model, flagged, likeliest, riskOf) {
  const opening = `${likeliest} is more likely (${risk(riskOf(likeliest))}), but this case is flagged ${flagged}`;
  const [chance, usual] = [riskOf(flagged), model.prior[flagged]];
  if (model.rule === "balanced") {
    const times = chance < 1.1 * usual ? "a little above" : `${(chance / usual).toFixed(1)} times`;
    const raised = model.contract.label.ordered && model.classes.indexOf(flagged) > model.classes.indexOf(likeliest);
    const aim = raised ? " The model would rather ask for a second look than miss an uncommon case." : "";
    return `${opening} because its risk of ${risk(chance)} is ${times} the usual ${risk(usual)}.${aim}`;
  }
  const reason = model.rule === "costs" ? "weighs the harm of each kind of mistake" : "is set to miss few cases";
  return `${opening} because the model ${reason}, and a risk of ${risk(chance)} is too high to pass over.`;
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
    .map((feature) => ({
      title: titleOf(feature),
      shown: withUnit(feature, values[feature.name]),
      effect: contributions[feature.name] ?? 0,
    }))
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
    el("h3", {}, "What drove it"),
    el(
      "p",
      { class: "quiet" },
      `Percentage points by which each value moved the case towards (+) or away from (−) ${name}, compared with ` +
        "typical cases. This shows how the model reasons, not what caused the condition.",
    ),
    el("ul", { class: "drivers bars" }, rows.map(bar)),
  ];
}

function points(effect) {
  const size = Math.abs(100 * effect).toFixed(1);
  return size === "0.0" ? size : `${effect > 0 ? "+" : "−"}${size}`;
}
