// Starting the page, signing in, and rebuilding it when another version takes over.

import { buildAbout } from "./about.js";
import { buildCase } from "./case.js";
import { $, counted, readsTraces } from "./dom.js";
import { ask, events, isCurrent, model, refreshModel } from "./server.js";
import "./tables.js";
import { buildTrace } from "./recording.js";
import { showView } from "./views.js";
import "./ward.js";

const LOOK_AGAIN_MS = 5000;

async function look() {
  try {
    await refreshModel();
  } catch (error) {
    // Once there is a model, a failure is told where the user next asks for something.
    if (!model) $("notice").textContent = error.status === 401 ? "" : error.message;
  }
}

events.addEventListener("model", ({ detail: previous }) => {
  document.title = $("title").textContent = model.contract.title || `${model.name}: predicting ${model.contract.label.column}`;
  $("demo").hidden = !model.demo;
  $("unguarded").hidden = model.guarded;
  $("limits").textContent = `Up to ${counted(model.limits.rows, "row")} and ${model.limits.bytes / 1e6} MB.`;
  describeServer(model.server);
  $("notice").textContent = previous && !isCurrent(previous)
    ? `Version ${model.version} of ${model.name} has taken over from version ${previous.version}. ` +
      "Assess or upload again for its answers."
    : "";
  const focused = document.activeElement.id;
  if (readsTraces(model)) buildTrace();
  else buildCase();
  buildAbout(model);
  showView();
  if (focused) $(focused)?.focus({ preventScroll: true });
});

function describeServer({ signed_in, log }) {
  $("sign-out").hidden = !signed_in;
  $("case-id-field").hidden = !log;
  const period = log?.days ? `for ${counted(log.days, "day")}` : "until they are erased";
  $("keeping").textContent = log
    ? `The server keeps each case's values, result, time, and case or patient number ${period}.`
    : "The server keeps nothing that you enter or upload.";
}

events.addEventListener("locked", () => {
  $("sign-in").hidden = false;
  showView();
  $("token").focus();
});

$("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await ask("session", { method: "POST", headers: { authorization: `Bearer ${$("token").value}` } });
  } catch (error) {
    $("token-error").textContent = error.status === 401 ? "That is not the token." : error.message;
    return;
  }
  $("token").value = $("token-error").textContent = "";
  $("sign-in").hidden = true;
  showView();
  look();
});

$("sign-out").addEventListener("click", async () => {
  try {
    await ask("session", { method: "DELETE" });
  } catch (error) {
    if (error.status !== 401) return ($("notice").textContent = `You are still signed in. ${error.message}`);
  }
  location.replace(location.pathname); // A fresh page holds none of this user's cases.
});

look();
setInterval(() => document.hidden || !$("sign-in").hidden || look(), LOOK_AGAIN_MS);
