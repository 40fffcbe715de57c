// @ts-check
// The map of a word's neighbours. Points are placed by stress majorization, so
// that their distances follow those of the unit vectors. Labels are then
// measured as the browser draws them, and moved until none overlaps.

import { address, html, svg } from "./dom.js";
import { isolated } from "./text.js";

/** @typedef {{x: number, y: number}} Point */

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** @param {number[][]} distances @returns {Point[]} */
function layOut(distances) {
  let points = distances.map((_, i) => ({ x: Math.sqrt(i) * Math.cos(2.4 * i), y: Math.sqrt(i) * Math.sin(2.4 * i) }));
  for (let round = 0; round < 300; round++) {
    points = points.map((p, i, all) => {
      const next = { x: 0, y: 0 };
      all.forEach((q, j) => {
        const pull = distances[i][j] / (Math.hypot(p.x - q.x, p.y - q.y) || 1) / all.length;
        next.x += pull * (p.x - q.x);
        next.y += pull * (p.y - q.y);
      });
      return next;
    });
  }
  return points;
}

/** Scales one axis to run from 0 to 1. @param {Point[]} points @param {"x" | "y"} axis */
function stretch(points, axis) {
  const values = points.map((p) => p[axis]);
  const least = Math.min(...values);
  const range = Math.max(...values) - least;
  for (const p of points) p[axis] = range > 1e-9 ? (p[axis] - least) / range : 0.5;
}

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Gives each label in turn the free place nearest its point, above or below it. @type {(labels: HTMLElement[], points: Point[], width: number) => DOMRect[]} */
function place(labels, points, width) {
  const height = 540; // that of the list beside the map, which grows if its labels need it
  /** @type {DOMRect[]} */
  const boxes = [];
  labels.forEach((label, i) => {
    const size = label.getBoundingClientRect();
    const box = new DOMRect(points[i].x * (width - size.width), points[i].y * height, size.width, size.height);
    for (let step = 1; box.y < 0 || boxes.some((other) => overlap(box, other)); step++) box.y += step % 2 ? step : -step;
    boxes.push(box);
  });
  return boxes;
}

/**
 * @param {string} word
 * @param {{word: string, cosine: number}[]} neighbours
 * @param {number[][]} vectors of the neighbours
 * @returns {HTMLElement}
 */
export function map(word, neighbours, vectors) {
  const all = [{ word, cosine: 1 }, ...neighbours];
  /** @type {(a: number[], b: number[]) => number} */
  const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  const points = layOut(all.map((a, i) => all.map((b, j) => {
    const c = i === 0 ? b.cosine : j === 0 ? a.cosine : cosine(vectors[i - 1], vectors[j - 1]);
    return Math.sqrt(Math.max(0, 2 - 2 * c));
  })));
  stretch(points, "x");
  stretch(points, "y");

  // The list beside the map has the same links, so keyboards and screen readers pass it by.
  const labels = all.map((n, i) => html("a", i ? { href: address("similar", { word: n.word }), tabindex: -1 } : { class: "centre" }, isolated(n.word)));
  const lines = svg("svg");
  const ruler = html("div"); // has the map's width, and unlike the map keeps its height
  const element = html("div", { class: "map", "aria-hidden": "true" }, ruler, lines, ...labels);
  new ResizeObserver(() => {
    const boxes = place(labels, points, ruler.clientWidth);
    const dots = boxes.map((box) => ({ x: box.x + box.width / 2, y: box.bottom - 4 }));
    boxes.forEach((box, i) => (labels[i].style.translate = `${box.x}px ${box.y}px`));
    element.style.height = `${Math.max(...boxes.map((box) => box.bottom))}px`;
    lines.replaceChildren(...dots.map((p) => svg("line", { x1: dots[0].x, y1: dots[0].y, x2: p.x, y2: p.y })));
  }).observe(ruler);
  return element;
}
