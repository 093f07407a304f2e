// Talking to the server, and keeping up with the model that it serves.

/** Announces "model" when it or the way it is served has changed, and "locked" when the token is needed. */
export const events = new EventTarget();
export let model = null;

export async function ask(path, options = {}) {
  let response, content;
  try {
    response = await fetch(`page/${path}`, options);
    content = await response.json();
  } catch {
    throw new Error("The server does not answer. Check the connection, then try again.");
  }
  if (response.status === 401) events.dispatchEvent(new Event("locked"));
  if (!response.ok) throw Object.assign(new Error(content.message), { status: response.status });
  return content;
}

export const isCurrent = (reply) => reply.name === model?.name && reply.version === model?.version;

export async function refreshModel() {
  const served = await ask("model");
  if (JSON.stringify(served) === JSON.stringify(model)) return;
  const previous = model;
  model = served;
  events.dispatchEvent(new CustomEvent("model", { detail: previous }));
}

/** The reply always comes from `model`, whose description is needed to show it. */
export async function exchange(path, options) {
  const reply = await ask(path, options);
  if (!isCurrent(reply)) await refreshModel();
  if (!isCurrent(reply)) throw new Error("The model changed while it was answering. Try again.");
  return reply;
}

export const post = (path, body, signal) => exchange(path, { method: "POST", body, signal });
