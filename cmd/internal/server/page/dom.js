// @ts-check
// The parts that views are made of. A string only ever becomes a text node.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @typedef {Record<string, string> | string[][] | URLSearchParams} Query */

/** The address of a view. @type {(view: string, query: Query) => string} */
export const address = (view, query) => `${view}?${new URLSearchParams(query)}`;

/** @type {(view: string, query: Query, ...children: Child[]) => HTMLElement} */
export const link = (view, query, ...children) => html("a", { href: address(view, query) }, ...children);

/** A query with other values for some names. @type {(query: Query, changes: Record<string, string>) => string[][]} */
export const amended = (query, changes) => [...new URLSearchParams(query)].filter(([name]) => !(name in changes)).concat(Object.entries(changes));

/** A whole number from a query, or 0 for anything else. @type {(query: URLSearchParams, name: string) => number} */
export const whole = (query, name) => Number(query.get(name)?.match(/^\d+$/)?.[0] ?? 0);

/** @type {(n: number) => string} */
export const figure = (n) => n.toLocaleString("en");

/** @type {(...children: Child[]) => HTMLElement} */
export const note = (...children) => html("p", { class: "note" }, ...children);

/** What a view's scores and colours mean. @type {(...children: Child[]) => HTMLElement} */
export const key = (...children) => html("p", { class: "key" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const card = (...children) => html("section", { class: "card" }, ...children);

/** @type {(label: string, items: Child[]) => Child} */
export const chips = (label, items) => items.some(Boolean) && html("p", { class: "chips" }, label && html("span", {}, label), ...items);

/** A share, from 0 to 1, with its figure. @type {(share: number, figure: string) => HTMLElement} */
export function gauge(share, figure) {
  const bar = html("span");
  bar.style.width = `${100 * Math.max(0, Math.min(1, share))}%`;
  return html("span", { class: "gauge" }, html("span", { class: "track" }, bar), figure);
}

/** A card with a title and a gauge. @type {(title: Child, measure: HTMLElement, ...body: Child[]) => HTMLElement} */
export const ranked = (title, measure, ...body) => card(html("div", { class: "heading" }, html("h2", {}, title), measure), ...body);

/** Links to the pages beside one that starts at a query's skip. @type {(view: string, query: URLSearchParams, size: number, more: boolean) => Child} */
export function pager(view, query, size, more) {
  const skip = whole(query, "skip");
  return chips("", [
    skip > 0 && link(view, amended(query, { skip: String(Math.max(0, skip - size)) }), "Earlier results"),
    more && link(view, amended(query, { skip: String(skip + size) }), "More results"),
  ]);
}
