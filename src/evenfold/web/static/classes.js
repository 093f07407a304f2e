// How a class is shown. No class, null, stands for a case that was not assessed.

import { el, listed, own } from "./dom.js";
import { doubtOf } from "./warnings.js";

export const NOT_ASSESSED = "Not assessed";
/** A class with this risk or more is never shown as ruled out, whichever release the model is from. */
const NOTABLE_RISK = 0.1;

/** The style of a class. Only a model that can abstain, and knows which class is urgent, may look reassuring. */
export function urgency(model, name) {
  if (name === null) return "none";
  if (!model.contract.label.ordered) return "plain";
  const rank = model.classes.indexOf(name);
  if (rank === 0) return model.guarded ? "low" : "plain";
  return rank === model.classes.length - 1 ? "high" : "middle";
}

export const toneOf = (model, answer) => (doubtOf(answer) ? "plain" : urgency(model, answer.prediction));

/** A class's name, after a shape that tells its urgency without the colour. */
export const badge = (model, name, tone = urgency(model, name)) =>
  el("span", { class: `badge ${tone}` }, name ?? NOT_ASSESSED);

export const badgeOf = (model, answer) => badge(model, answer.prediction, toneOf(model, answer));

export const meaningOf = (model, name) => own(model.contract.label.meanings ?? {}, name);

/** For a line that is read at a glance, where a milder class would only take the edge off a flag. */
export function worseNote(model, answer) {
  if (doubtOf(answer)) return `${doubtOf(answer)}.`;
  const isWorse = (name) => model.classes.indexOf(name) > model.classes.indexOf(answer.prediction);
  const worse = alsoPossible(model, answer).filter((name) => isWorse(name) || !model.contract.label.ordered);
  return worse.length ? `${listed(worse)} cannot be ruled out.` : "";
}

/** The classes, beside the flagged one, that cannot be ruled out. A row of a file has its risks as a list. */
export function alsoPossible(model, answer) {
  const { prediction, plausible, status, risks = model.classes.map((name) => answer[`probability_${name}`]) } = answer;
  // Beside a rule, a less urgent class would only reassure.
  if (status === "rule") return model.classes.slice(model.classes.indexOf(prediction) + 1);
  const open = (name, at) => plausible.includes(name) || risks[at] >= NOTABLE_RISK;
  return model.classes.filter((name, at) => name !== prediction && open(name, at));
}
