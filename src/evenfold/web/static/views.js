// Which of the views is shown. The address names it, so the browser's Back button works.

import { $, readsTraces } from "./dom.js";
import { resumeList } from "./list.js";
import { model } from "./server.js";

const VIEWS = ["ward", "trace", "case", "file", "about"];

/** A model that reads traces takes no typed measures: nobody has them but its own measuring. */
function offered() {
  if (!model || !readsTraces(model)) return ["case", "file", "about"];
  return model.server.ward ? ["ward", "trace", "about"] : ["trace", "about"];
}

export function showView() {
  const open = Boolean(model) && $("sign-in").hidden;
  const current = offered().find((name) => `#${name}` === location.hash) ?? offered()[0];
  document.querySelector("nav").hidden = $("stamp").hidden = !open;
  for (const name of VIEWS) {
    $(name).hidden = !open || name !== current;
    const link = document.querySelector(`nav [href="#${name}"]`);
    link.hidden = !offered().includes(name);
    link.setAttribute("aria-current", name === current && "page");
  }
}

export function goTo(name) {
  if (location.hash !== `#${name}`) history.pushState(null, "", `#${name}`);
  showView();
  scrollTo(0, 0);
}

addEventListener("hashchange", () => {
  showView();
  scrollTo(0, 0);
  if (location.hash === "#file") resumeList();
});
