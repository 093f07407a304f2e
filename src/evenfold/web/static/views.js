// Which of the views is shown. The address names it, so the browser's Back button works.

import { $ } from "./dom.js";
import { resumeList } from "./list.js";
import { model } from "./server.js";

const VIEWS = ["case", "file", "about"];

export function showView() {
  const open = Boolean(model) && $("sign-in").hidden;
  const current = VIEWS.find((name) => `#${name}` === location.hash) ?? VIEWS[0];
  document.querySelector("nav").hidden = $("stamp").hidden = !open;
  for (const name of VIEWS) {
    $(name).hidden = !open || name !== current;
    document.querySelector(`nav [href="#${name}"]`).setAttribute("aria-current", name === current && "page");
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
