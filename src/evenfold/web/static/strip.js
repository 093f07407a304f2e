// A recording on screen and on paper, and the result at a chosen moment of it.

import { CM, MARGIN, PIXELS_A_SECOND, classSpans, elapsed, newChart, seriesOf, showFrom } from "./chart.js";
import { NOT_ASSESSED, badgeOf, toneOf } from "./classes.js";
import { $, byFeature, el, fill, stretch } from "./dom.js";
import { letterhead, valueList } from "./paper.js";
import { resultOf } from "./result.js";
import { model, post } from "./server.js";

const SECONDS_ON_A_SHEET = 24 * 60;
const PRINT_ZOOM = 2; // A browser rounds a third, which would put the scale out.
const SETTLE_MS = 150;
const DRAG_PIXELS = 4;
const [paper, slider] = [$("paper"), $("moment")];

/** The strip, its name, its series, its chart and when it was assessed. */
let shown = null;
let explaining;

const moment = () => shown.strip.moments[slider.valueAsNumber];

/** With `follow`, this is more of the recording on screen: stay where the user is, unless that is its end. */
export function showStrip(strip, name, follow = false) {
  const before = follow && shown && { start: viewStart(), time: moment().time, atEnd: isAtEnd() };
  shown?.chart.destroy();
  $("strip").hidden = false;
  shown = { strip, name, series: seriesOf(strip), assessed: new Date() };
  shown.chart = newChart($("chart"), { model, ...shown, width: paper.clientWidth, chosen: () => moment().time });
  $("paper-length").style.width = `${MARGIN + (strip.end - strip.start) * PIXELS_A_SECOND + CM / 2}px`;
  $("strip-title").textContent = name;
  fill($("strip-account"), strip.account.join(" "));
  const first = Math.min(strip.moments[0].time, strip.end - 1); // where the slider starts
  const share = (time) => Math.max(0, time - first) / (strip.end - first);
  const bar = ({ tone, start, end }) => stretch(`filled ${tone}`, share(start), share(end));
  fill($("overview"), classSpans(model, strip).map(bar));
  showHighlights(strip.moments);
  slider.max = strip.moments.length - 1;
  const stay = before && !before.atEnd;
  paper.scrollLeft = stay ? (before.start - strip.start) * PIXELS_A_SECOND : paper.scrollWidth;
  choose(stay ? before.time : strip.end, follow);
}

/** Whichever moment is chosen, the latest class stays in sight, and so does a more urgent one before it. */
function showHighlights(moments) {
  const rank = ({ prediction }) => Math.max(0, model.classes.indexOf(prediction));
  const latest = moments.at(-1);
  const worst = moments.reduce((found, each) => (rank(each) >= rank(found) ? each : found));
  const button = (title, at) =>
    el("button", { type: "button", click: () => goTo(at.time) }, `${title}, ${elapsed(at.time)} `, badgeOf(model, at));
  const earlier = model.contract.label.ordered && worst !== latest && button("Earlier", worst);
  fill($("highlights"), button("Latest", latest), earlier);
}

export function hideStrip() {
  clearTimeout(explaining);
  shown?.chart.destroy();
  shown = null;
  $("strip").hidden = true;
  fill($("moment-result"));
}

const viewStart = () => shown.strip.start + paper.scrollLeft / PIXELS_A_SECOND;
const isAtEnd = () => slider.value === slider.max && paper.scrollLeft + paper.clientWidth > paper.scrollWidth - CM;
const pan = () => shown && showFrom(shown.chart, viewStart());

/** The first moment at or after `time`, which is the one whose class is drawn there. */
function choose(time, quietly = false) {
  const at = shown.strip.moments.findIndex((each) => each.time >= time);
  slider.value = at < 0 ? slider.max : at;
  const [chosen, { features }] = [moment(), model.contract];
  const values = byFeature(model, chosen.values);
  const heading = `${shown.name} at ${elapsed(chosen.time)}`;
  const show = (answer) => fill($("moment-result"), resultOf(model, answer, values, heading));
  slider.setAttribute("aria-valuetext", `${elapsed(chosen.time)}, ${chosen.prediction ?? NOT_ASSESSED}`);
  const sections = [...Map.groupBy(features, (feature) => feature.section ?? "Other")].map(([section, members]) =>
    el("section", {}, el("h4", {}, section), valueList(members, values)),
  );
  fill($("moment-measures"), el("h3", {}, `Measures at ${elapsed(chosen.time)}`), el("div", {}, sections));
  pan();
  // What drove a class takes a moment to work out, so it follows the class. An update spares the reader the flicker.
  const verdict = `${chosen.prediction} ${toneOf(model, chosen)}`;
  if (!quietly || $("moment-result").dataset.verdict !== verdict) show(chosen);
  $("moment-result").dataset.verdict = verdict;
  clearTimeout(explaining);
  explaining = setTimeout(async () => {
    const reply = await post("case?record=false", JSON.stringify(values)).catch(() => null);
    const explanation = reply?.answer?.prediction === chosen.prediction && reply.answer.explanation;
    if (shown && moment() === chosen) show({ ...chosen, explanation });
  }, SETTLE_MS);
}

paper.addEventListener("scroll", pan);
new ResizeObserver(() => {
  if (!shown || !paper.clientWidth) return;
  shown.chart.setSize({ width: paper.clientWidth, height: shown.chart.height });
  pan();
}).observe(paper);

function goTo(time) {
  const left = (time - shown.strip.start) * PIXELS_A_SECOND;
  const room = paper.clientWidth - MARGIN;
  if (left < paper.scrollLeft + CM || left > paper.scrollLeft + room) paper.scrollLeft = left - 0.75 * room;
  choose(time);
}

slider.addEventListener("input", () => goTo(moment().time));

// A finger or a wheel scrolls the paper by itself. A mouse drags it.
let grip = null;
paper.addEventListener("pointerdown", ({ clientX }) => (grip = { clientX, scroll: paper.scrollLeft }));
$("chart").addEventListener("pointermove", ({ clientX, buttons, pointerType }) => {
  if (grip && buttons && pointerType === "mouse") paper.scrollLeft = grip.scroll + grip.clientX - clientX;
});
$("chart").addEventListener("click", ({ clientX }) => {
  if (grip && Math.abs(clientX - grip.clientX) > DRAG_PIXELS) return;
  choose(viewStart() + (clientX - paper.getBoundingClientRect().left - MARGIN) / PIXELS_A_SECOND);
});

$("print-strip").addEventListener("click", () => print());
addEventListener("beforeprint", () => {
  if (!shown || $("trace").hidden) return;
  const { strip, name, assessed } = shown;
  const notice = `Print at 100% to keep the scale. ${$("disclaimer").textContent}`;
  fill($("strip-heading"), letterhead(model, name, assessed));
  fill($("sheets"));
  for (let start = Math.floor(strip.start / 60) * 60; start < strip.end; start += SECONDS_ON_A_SHEET) {
    const holder = el("div");
    holder.style.zoom = 1 / PRINT_ZOOM;
    const legend = $("legend").cloneNode(true);
    legend.removeAttribute("id");
    $("sheets").append(el("div", {}, letterhead(model, name, assessed), holder, legend, el("p", { class: "quiet" }, notice)));
    const width = MARGIN + SECONDS_ON_A_SHEET * PIXELS_A_SECOND;
    // A batch is drawn at once. Otherwise uPlot draws in a microtask, and the browser may have taken its copy by then.
    newChart(holder, { model, ...shown, width, zoom: PRINT_ZOOM }).batch((chart) => showFrom(chart, start, PRINT_ZOOM));
  }
});
addEventListener("afterprint", () => fill($("sheets")));
