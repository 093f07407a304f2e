// An answer's warnings in a clinician's words, sorted by what they mean for the case.

import { shortList, titleOf } from "./dom.js";

const RULE = "Rule: ";
const DOUBT = "More likely than not ";
const RULES_AT_A_GLANCE = 2;

/** The model's warning, if any, that it has given the least urgent class at a low risk. It is part of the verdict. */
export const doubtOf = (answer) => answer.warnings?.find((message) => message.startsWith(DOUBT));

/** `rules` that hold, most urgent first, `obstacles` that keep the model from answering, and lesser `cautions`. */
export function readWarnings(model, messages) {
  const [rules, obstacles, cautions, needed, missing] = [[], [], [], [], []];
  // A warning may start with its column's name, and one name may start with another.
  const features = model.contract.features.toSorted((a, b) => b.name.length - a.name.length);
  for (const message of messages.filter((each) => !each.startsWith(DOUBT))) {
    const feature = features.find(({ name }) => message.startsWith(`${name}: `));
    const fault = feature && message.slice(feature.name.length + 2);
    if (!feature && message.startsWith(RULE)) rules.push(message.slice(RULE.length));
    else if (!feature) obstacles.push(sentence(plainly(withTitles(features, message))));
    else if (fault === "missing") missing.push(titleOf(feature));
    else if (fault.startsWith("missing")) needed.push(titleOf(feature));
    else (isMinor(fault) ? cautions : obstacles).push(sentence(`${titleOf(feature)}: ${plainly(fault)}`));
  }
  if (needed.length) obstacles.unshift(`It needs a value for ${shortList(needed, 30)}.`);
  if (missing.length) cautions.unshift(`No value for ${shortList(missing, 8)}.`);
  const rank = (reason) => model.classes.indexOf(model.contract.rules.find((rule) => rule.reason === reason)?.at_least);
  return { rules: rules.sort((a, b) => rank(b) - rank(a)).map(sentence), obstacles, cautions };
}

/** For a line that is read at a glance. The full result has them all. */
export function ruleText(rules) {
  const more = rules.length > RULES_AT_A_GLANCE ? ` And ${rules.length - RULES_AT_A_GLANCE} more.` : "";
  return `Clinical ${rules.length > 1 ? "rules" : "rule"}: ${rules.slice(0, RULES_AT_A_GLANCE).join(" ")}${more}`;
}

const isMinor = (fault) => / is outside | was not seen /.test(fault) && !fault.endsWith("needed for an answer");
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");

const plainly = (text) =>
  text
    .replace("the training range", "what the model has seen, which is")
    .replace("the training rows", "the cases that the model learned from")
    .replace("was not seen in training", "is new to the model");

function withTitles(features, message) {
  const titled = (name) => titleOf(features.find((feature) => feature.name === name) ?? { name });
  return message.replace(/(?<=[:,] )[^:,=]+(?= = )/g, titled);
}
