// Talking to the server, and keeping up with the model that it serves.

/** Announces "model" when another version takes over, "server" with how it is run, "locked" for want of the token. */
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
  events.dispatchEvent(new CustomEvent("server", { detail: served.server }));
  if (isCurrent(served)) return;
  const previous = model;
  model = served;
  events.dispatchEvent(new CustomEvent("model", { detail: previous }));
}

/** The reply always comes from `model`, whose description is needed to show it. */
export async function post(path, body, signal) {
  const reply = await ask(path, { method: "POST", body, signal });
  if (!isCurrent(reply)) await refreshModel();
  if (!isCurrent(reply)) throw new Error("The model changed while it was answering. Try again.");
  return reply;
}
