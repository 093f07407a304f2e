// CTG paper: 1 cm a minute, 20 bpm a centimetre. uPlot draws a stretch of it, with all heights in centimetres.

import { NOT_ASSESSED, toneOf } from "./classes.js";

export const CM = 96 / 2.54;
export const MARGIN = 34;
export const PIXELS_A_SECOND = CM / 60;

const HEART = { from: 50, to: 210, bottom: 5.2, top: 13.2, step: 10, labelled: 20 };
const WOMB = { from: 0, to: 100, bottom: 1.4, top: 4.6, step: 25, labelled: 25 };
const CLASS = { bottom: 0.1, top: 0.9 };
const TOP = 13.5;
const AXIS = 24;
const DAY = 86_400;
const LONGEST_RECORDING = 30 * DAY;
const NORMAL_BASELINE = [110, 160];
const LETTERS = { low: "●", middle: "◆", high: "▲", plain: "■", none: "–" };

/** A value past the edge of its panel is drawn along that edge, as a monitor's pen would draw it. */
function heightOf({ from, to, bottom, top }, value) {
  return value === null ? null : bottom + ((Math.min(Math.max(value, from), to) - from) * (top - bottom)) / (to - from);
}

const steps = (from, to, step) => Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);

const GRID = [WOMB, HEART].flatMap((panel) =>
  steps(panel.from, panel.to, panel.step).map((value) => ({
    height: heightOf(panel, value),
    label: value % panel.labelled ? "" : String(value),
  })),
);

/** A time of the file, as 0:45 or 1:05:30. Where the file has dates, that is the time of day. */
export function elapsed(seconds) {
  const within = seconds > LONGEST_RECORDING ? seconds % DAY : seconds;
  const [hours, minutes, rest] = [within / 3600, (within / 60) % 60, within % 60].map(Math.floor);
  const padded = (count) => String(count).padStart(2, "0");
  return `${hours}:${padded(minutes)}${rest ? `:${padded(rest)}` : ""}`;
}

export function seriesOf({ fhr, ignored, uc, baseline, rate, start }) {
  const heights = (panel, values) => fhr.map((_, at) => heightOf(panel, values?.[at] ?? null));
  const heart = [baseline, ignored, fhr].map((values) => heights(HEART, values));
  return [fhr.map((_, at) => start + at / rate), ...heart, heights(WOMB, uc)];
}

/** Runs of moments with one class. Each moment stands for the time since the one before. */
export function classSpans(model, { moments }) {
  const spans = [];
  moments.forEach((moment, at) => {
    const [{ time, prediction }, tone, last] = [moment, toneOf(model, moment), spans.at(-1)];
    if (last?.tone === tone && last.prediction === prediction) last.end = time;
    else spans.push({ prediction, tone, start: at ? moments[at - 1].time : time - 60, end: time });
  });
  return spans;
}

/** `zoom` enlarges all of it, so that a printer, which shrinks it again, gets more dots. */
export function newChart(holder, { model, strip, series, width, zoom = 1, chosen = () => null }) {
  const colour = (name) => getComputedStyle(holder).getPropertyValue(`--${name}`);
  const axis = { font: `${11 * zoom}px sans-serif`, stroke: colour("quiet"), ticks: { show: false }, gap: 4 * zoom };
  const grid = { stroke: colour("paper-grid"), width: zoom };
  const line = (name, thickness, dash) => ({ stroke: colour(name), width: thickness * zoom, dash, pxAlign: 0, points: { show: false } });
  const spans = classSpans(model, strip);
  const options = {
    width: width * zoom,
    height: (TOP * CM + AXIS) * zoom,
    padding: [0, 0, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { range: [0, TOP] } },
    series: [{}, line("baseline", 1.5, [7 * zoom, 4 * zoom]), line("ignored", 1), line("ink", 1), line("ink", 1)],
    axes: [
      {
        ...axis,
        grid,
        size: AXIS * zoom,
        splits: (_, __, min, max) => steps(Math.ceil(min / 60) * 60, max, 60),
        values: (_, times) => times.map((time) => (time % 300 ? "" : elapsed(time))),
      },
      { ...axis, grid, size: MARGIN * zoom, splits: GRID.map((each) => each.height), values: GRID.map((each) => each.label) },
    ],
    hooks: {
      drawClear: [(chart) => paint(chart, zoom, (pen) => shade(pen, strip, colour))],
      draw: [(chart) => paint(chart, zoom, (pen) => annotate(pen, strip, spans, chosen(), colour))],
    },
  };
  return new uPlot(options, series, holder);
}

export function showFrom(chart, start, zoom = 1) {
  chart.setScale("x", { min: start, max: start + (chart.width / zoom - MARGIN) / PIXELS_A_SECOND });
}

/** Lends `draw` a pen that takes seconds and centimetres, and stays on the paper. */
function paint(chart, zoom, draw) {
  const { ctx, bbox } = chart;
  const [x, y] = ["x", "y"].map((scale) => (value) => chart.valToPos(value, scale, true));
  const dot = zoom * uPlot.pxRatio;
  const inView = ({ start, end }) => end >= chart.scales.x.min && start <= chart.scales.x.max;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  Object.assign(ctx, { font: `600 ${11 * dot}px sans-serif`, textAlign: "left", textBaseline: "middle" });
  draw({
    box(span, { bottom, top }, fillStyle) {
      if (!inView(span)) return;
      ctx.fillStyle = fillStyle;
      ctx.fillRect(x(span.start), y(top), Math.max(x(span.end) - x(span.start), 2 * dot), y(bottom) - y(top));
    },
    /** The first of `texts` that fits what is in view of the span. */
    label(span, height, fillStyle, texts, spill = 0) {
      const left = Math.max(x(span.start), bbox.left) + 3 * dot;
      const text = inView(span) && texts.find((each) => ctx.measureText(each).width <= x(span.end + spill) - left);
      ctx.fillStyle = fillStyle;
      if (text) ctx.fillText(text, left, y(height));
    },
  });
  ctx.restore();
}

function shade(pen, strip, colour) {
  const [bottom, top] = NORMAL_BASELINE.map((rate) => heightOf(HEART, rate));
  pen.box({ start: strip.start, end: strip.end }, { bottom, top }, colour("paper-band"));
  for (const event of strip.events) pen.box(event, event.kind === "contraction" ? WOMB : HEART, colour(event.kind));
}

function annotate(pen, strip, spans, chosen, colour) {
  strip.events.filter((event) => event.label).forEach((event, at, all) => {
    const room = (all[at + 1]?.start ?? event.end + 120) - event.end;
    pen.label(event, HEART.bottom - 0.25, colour("ink"), [event.label, event.label[0]], room);
  });
  for (const span of spans) {
    pen.box(span, CLASS, colour(span.tone));
    const texts = [`${LETTERS[span.tone]} ${span.prediction ?? NOT_ASSESSED}`, LETTERS[span.tone]];
    pen.label(span, (CLASS.bottom + CLASS.top) / 2, "#fff", texts);
  }
  if (chosen !== null) pen.box({ start: chosen - 2, end: chosen }, { bottom: 0, top: TOP }, colour("accent"));
}
