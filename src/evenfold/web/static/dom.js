// Building elements and wording numbers. Text only ever enters the page as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

/** Replace a node's children. Lists are flattened, and false, null, undefined and "" are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** A stretch of a bar, from and to shares of its full width. */
export function stretch(kind, from, to) {
  const node = el("span", { class: kind });
  Object.assign(node.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
  return node;
}

/** Call `take` with the files that are chosen in `input` or dropped on `area`. */
export function onFiles(area, input, take) {
  input.addEventListener("change", () => {
    if (input.files.length) take([...input.files]);
    input.value = ""; // so that the same file can be chosen again, once it has been corrected
  });
  area.addEventListener("dragover", (event) => event.preventDefault());
  area.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  });
}

/** A column or a class may be named like something that every object has, such as "constructor". */
export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);
export const byFeature = (model, values) =>
  Object.fromEntries(model.contract.features.map(({ name }, at) => [name, values[at]]));

/** No risk is ever shown as nil or as certain. */
export const risk = (share) => (share < 0.01 ? "<1%" : share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`);
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
export const readsTraces = (model) => model.contract.features.some((feature) => feature.measured);
export const titleOf = (feature) => feature.title || feature.name;

export function shortList(items, most) {
  return items.length > most ? `${items.slice(0, most).join(", ")} and ${items.length - most} more` : listed(items);
}

export const clock = (date) => date.toLocaleTimeString("en-GB");
export const dateAndTime = (date) => date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function withUnit(feature, value) {
  if (value === null) return "no value";
  return `${feature.measured ? Number(value.toPrecision(3)) : value} ${feature.unit ?? ""}`.trim();
}
