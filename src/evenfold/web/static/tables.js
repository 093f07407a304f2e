// Sending a file or pasted rows to the server's reader.

import { clearCase, openRow } from "./case.js";
import { $, el, fill, onFiles } from "./dom.js";
import { showList } from "./list.js";
import { model, post } from "./server.js";
import { goTo } from "./views.js";

/** The file that was last chosen, and a way to withdraw it, which frees the server for the next. */
let chosen;

function list(reply, name) {
  showList(reply, model, name, (...row) => {
    goTo("case");
    openRow(...row, true);
  });
  goTo("file");
  $("list-title").focus();
}

async function upload(file, sheet = "") {
  chosen?.request.abort();
  const attempt = (chosen = { file, request: new AbortController() });
  $("listing").hidden = $("choose-sheet").hidden = true;
  $("file-error").textContent = "";
  $("file-status").textContent = `Reading ${file.name}…`;
  try {
    if (file.size > model.limits.bytes) throw new Error(`It is too large. ${$("limits").textContent}`);
    const reply = await post(`file?${new URLSearchParams({ sheet })}`, file, attempt.request.signal);
    if (attempt !== chosen) return;
    if (reply.sheets) offerSheets(reply);
    else list(reply, file.name);
  } catch (error) {
    if (attempt !== chosen) return;
    $("file-error").textContent = `${file.name}: ${error.message}`;
  }
  $("file-status").textContent = "";
}

function offerSheets({ sheets, message }) {
  $("file-error").textContent = `${chosen.file.name}: ${message}`;
  fill($("sheet"), sheets.map((name) => el("option", { value: name }, name)));
  $("choose-sheet").hidden = !sheets.length;
}

async function usePasted() {
  $("paste-error").textContent = "";
  const isLatest = clearCase(); // Whatever comes of the paste, the case on screen is no longer the one meant.
  try {
    if (!$("pasted").value.trim()) throw new Error("Paste a row first.");
    const reply = await post("pasted", $("pasted").value);
    if (!isLatest()) return;
    $("pasted").value = "";
    $("paste").open = false;
    if (reply.rows.length === 1) openRow(model, reply.rows[0], "Pasted row", false);
    else list(reply, "Pasted");
  } catch (error) {
    $("paste-error").textContent = error.message;
  }
}

$("use-pasted").addEventListener("click", usePasted);
// A row pasted into a single field is meant for the whole form.
$("fields").addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text");
  if (!text.trim().includes("\t")) return;
  event.preventDefault();
  $("paste").open = true;
  $("pasted").value = text;
  $("pasted").focus();
  usePasted();
});
onFiles($("file"), $("upload"), ([file]) => upload(file));
$("choose-sheet").addEventListener("submit", (event) => {
  event.preventDefault();
  upload(chosen.file, $("sheet").value);
});
