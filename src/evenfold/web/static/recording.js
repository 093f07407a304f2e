// Where the strip's recording comes from: an upload, or a bed of the ward.

import { $, fill, onFiles } from "./dom.js";
import { field, setValue } from "./form.js";
import { model, post } from "./server.js";
import { hideStrip, showStrip } from "./strip.js";

const REFRESH_MS = 10_000;

/** The inputs for what no trace holds, such as the gestational age. */
let typed = [];
/** The `files` or the `bed` that is shown, and the `request` that can withdraw it. */
let source = null;

export const openedBed = () => source?.bed;

export function buildTrace() {
  const features = model.contract.features.filter((feature) => !feature.measured);
  typed = features.map((feature, at) => field(model, feature, `trace-field-${at}`));
  fill($("trace-fields"), typed.map(({ node }) => node));
  if (source?.bed) openBed(source.bed);
  else begin(null);
}

/** Nothing of one recording, not even a typed value, passes to the next. */
function begin(next) {
  withdraw(next);
  for (const each of typed) setValue(each, "");
  $("trace-form").hidden = Boolean(next?.bed);
  $("rate").value = $("trace-id").value = "";
  $("trace-id-field").hidden = !model.server.log;
  $("rate-field").hidden = true;
  $("trace-details").hidden = !next?.files || !(typed.length || model.server.log);
}

function withdraw(next) {
  source?.request.abort();
  source = next && { ...next, request: new AbortController() };
  hideStrip();
  $("trace-error").textContent = $("trace-status").textContent = $("bed-alarm").textContent = "";
}

export function openBed(bed) {
  begin({ bed });
  $("trace-status").textContent = `Reading ${bed.name}…`;
  follow(source, false);
}

async function follow(asked, again) {
  if (asked !== source) return;
  try {
    const signal = AbortSignal.any([asked.request.signal, AbortSignal.timeout(3 * REFRESH_MS)]);
    const strip = await post("bed", asked.bed.file, signal);
    if (asked !== source) return;
    const account = model.server.log ? [`Case number ${asked.bed.case_id}`] : [];
    showStrip({ ...strip, account }, asked.bed.name, again);
    $("trace-error").textContent = "";
  } catch (error) {
    if (asked !== source) return;
    hideStrip();
    $("trace-error").textContent = error.message;
  }
  $("trace-status").textContent = "";
  setTimeout(() => follow(asked, true), REFRESH_MS);
}

async function upload() {
  const asked = source;
  const { files } = asked;
  const { name } = files.find((file) => !file.name.endsWith(".dat")) ?? files[0];
  const values = Object.fromEntries(typed.map((each) => [each.feature.name, each.input.value]));
  const lines = [files.map((file) => [file.name, file.size]), { ...values, rate: $("rate").value, case_id: $("trace-id").value }];
  const body = new Blob([...lines.map((line) => `${JSON.stringify(line)}\n`), ...files]);
  $("trace-status").textContent = `Reading ${name}…`;
  try {
    if (body.size > model.limits.bytes) throw new Error(`${name} is larger than ${model.limits.bytes / 1e6} MB.`);
    const strip = await post("trace", body, asked.request.signal);
    if (asked === source) showStrip(strip, name);
  } catch (error) {
    if (asked !== source) return;
    $("trace-error").textContent = error.message;
    if (/\bsampling rate\b/.test(error.message)) $("rate-field").hidden = $("trace-details").hidden = false;
  }
  if (asked === source) $("trace-status").textContent = "";
}

onFiles($("trace"), $("trace-upload"), (files) => {
  begin({ files });
  upload();
});
$("trace-details").addEventListener("input", () => withdraw(source));
$("trace-form").addEventListener("submit", (event) => {
  event.preventDefault();
  withdraw(source);
  upload();
});

// A bed is followed only while it is on screen.
const leaveBed = () => source?.bed && begin(null);
addEventListener("hashchange", leaveBed);
document.querySelector("nav").addEventListener("click", leaveBed);
