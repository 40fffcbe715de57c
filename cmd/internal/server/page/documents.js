// @ts-check
// The views of text: lines that match a pattern, documents that match a query, and one document.

import { address, card, chips, figure, gauge, html, key, link, note, pager, ranked, whole } from "./dom.js";
import { direction, isolated, listed, literal, opener, sourceOf, thirds } from "./text.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./text.js").Excerpt} Excerpt */
/** @typedef {import("./text.js").Origin} Origin */
/** @typedef {import("./views.js").Show} Show */
/** @typedef {import("./views.js").Visit} Visit */

/** The most results that the server ranks, over all pages. */
const deepest = 10000;

/** @type {(typed: string) => string[]} */
const conditions = (typed) => typed.split(";").map((condition) => condition.trim()).filter(Boolean);

/** @type {(e: Excerpt) => HTMLElement} */
function alignedLine(e) {
  const [left, match, right] = thirds(e);
  return html("li", {},
    html("p", { dir: direction(left + match + right) },
      html("span", { class: "before" }, html("span", {}, left)),
      html("span", { class: "after" }, html("mark", {}, match), right)),
    html("cite", {}, opener(e)));
}

/** @type {Show} */
export async function concordance({ asked, query, call }) {
  const offset = whole(query, "skip");
  const top = 50;
  const sample = asked.lines === "sample";
  /** @type {{count: number, lines: Excerpt[], forms?: {form: string, count: number}[]}} */
  const { count, lines, forms = [] } = await call("concordance",
    { pattern: asked.pattern, where: conditions(asked.where), sort: asked.sort, sample, offset, top, width: 12, forms: true });
  if (lines.length === 0) return [note("No line matches."), pager("concordance", query, top, false)];
  return [
    key(sample ? `A random ${lines.length}` : `${figure(offset + 1)} to ${figure(offset + lines.length)}`, ` of ${figure(count)} matches. `,
      html("mark", {}, "Yellow"), " is the match. The link beside a line opens its document."),
    forms.length > 1 && chips("Most often", forms.slice(0, 8).map((f) =>
      link("concordance", { ...asked, pattern: f.form }, isolated(f.form), ` ${figure(f.count)}×`))),
    card(html("ol", { class: "lines" }, ...lines.map(alignedLine))),
    pager("concordance", query, top, !sample && offset + top < Math.min(count, deepest)),
  ];
}

/** A document's title, or its first words if it has none. @type {(number: number, call: Visit["call"]) => Promise<string>} */
async function titleOf(number, call) {
  /** @type {Origin & {text: string, to: number, tokens: number}} */
  const { title, text, to, tokens } = await call("document", { document: number, tokens: 8 });
  return title || (to < tokens ? `${text.trim()}…` : text.trim()) || `Document ${number}`;
}

/** @typedef {Origin & {score: number, parts?: {text: string, mark?: string}[]}} Hit */
/** @typedef {{hits: Hit[], more?: boolean, widened?: {word: string}[], unknown?: string[], suggestion?: string}} Found */

/** @type {(hit: Hit, best: number, call: Visit["call"]) => Promise<HTMLElement>} */
async function hitCard(hit, best, call) {
  const title = hit.title || await titleOf(hit.document, call);
  const parts = hit.parts ?? [];
  return ranked(link("document", { number: String(hit.document) }, isolated(title)), gauge(hit.score / best, hit.score.toFixed(2)),
    html("blockquote", {},
      html("p", { dir: direction(parts.map((part) => part.text).join("")) },
        ...parts.map(({ text, mark }) => (mark ? html("mark", { class: mark }, text) : text))),
      html("cite", {}, sourceOf(hit), " · ", link("search", { like: String(hit.document) }, "more like this"))));
}

/** @type {(word: string, visit: Visit) => HTMLElement} */
function striker(word, { query, go }) {
  const button = html("button", { id: `widened-${word}`, "aria-pressed": String(query.has("without", word)), "aria-label": `Strike out ${word}` }, word);
  button.addEventListener("click", () => {
    // The address is ahead of this page's query while another page of the search loads.
    const next = new URLSearchParams(location.pathname.endsWith("/search") ? location.search : query);
    const strike = button.getAttribute("aria-pressed") === "false";
    next.delete("skip");
    next.delete("without", word);
    if (strike) next.append("without", word);
    button.setAttribute("aria-pressed", String(strike));
    go(address("search", next), scrollY);
  });
  return button;
}

/** The hits, and the words that the query was widened with. @type {(visit: Visit, request: object) => Promise<Found & {cards: Child[], widening: Child}>} */
async function find(visit, request) {
  const { query, call } = visit;
  const skip = whole(query, "skip");
  const top = 10;
  const without = query.getAll("without");
  /** The server leaves struck words out, so their places are those in a search with none. @type {[Found, Found | false]} */
  const [found, unstruck] = await Promise.all([
    call("search", { ...request, without, skip, top }),
    without.length > 0 && call("search", { ...request, top: 1, detail: "numbers" }),
  ]);
  /** @type {(found: Found | false) => string[]} */
  const wordsOf = (found) => (found && found.widened || []).map((w) => w.word);
  const words = [...wordsOf(found), ...without];
  const shown = document.querySelector("details.widening");
  const placed = without.length ? [...wordsOf(unstruck), ...[...shown?.querySelectorAll("button") ?? []].map((b) => b.textContent ?? "")] : [];
  const buttons = [...new Set([...placed, ...words])].filter((word) => words.includes(word)).map((word) => striker(word, visit));
  const widening = html("details", { class: "widening" }, html("summary", {}, "Widened with words that you can strike out"), chips("", buttons));
  widening.toggleAttribute("open", shown?.hasAttribute("open") ?? (without.length > 0 || innerWidth > 600));
  return {
    ...found,
    widening: buttons.length > 0 && widening,
    cards: [
      found.hits.length === 0 && note("No document was found."),
      ...await Promise.all(found.hits.map((hit) => hitCard(hit, found.hits[0].score, call))),
      pager("search", query, top, !!found.more && skip + 2 * top <= deepest),
    ],
  };
}

const scoreKey = "Scores compare only within one search, and bars with the page's first. ";

/** @type {Show} */
export async function search(visit) {
  const { asked } = visit;
  const { cards, widening, unknown, suggestion } = await find(visit, { text: asked.text, where: conditions(asked.where) });
  return [
    listed("No document has", unknown),
    chips("Try", [suggestion && link("search", { ...asked, text: suggestion }, isolated(suggestion))]),
    widening,
    key(scoreKey, html("mark", {}, "Yellow"), " is a word of yours, and ", html("mark", { class: "widened" }, "green"), " one that the search added."),
    ...cards,
  ];
}

/** @type {Show} */
export async function like(visit) {
  const { query, call, entitle } = visit;
  const number = whole(query, "like");
  /** @type {[string, {words: {word: string}[]}, Awaited<ReturnType<typeof find>>]} */
  const [title, { words }, { cards, widening }] = await Promise.all([
    titleOf(number, call), call("describe", { document: number }), find(visit, { like: number }),
  ]);
  entitle("Documents like ", link("document", { number: String(number) }, isolated(title)));
  return [
    ...cards,
    key(scoreKey, html("mark", { class: "widened" }, "Green"), " is a word that the search took from the document, or added."),
    chips("It is about", words.map((w) => link("search", { text: w.word }, w.word))),
    widening,
  ];
}

/** A text with the first place marked that has a line's words, however they are spaced. @type {(text: string, line: string) => Child[]} */
function withLine(text, line) {
  const found = line && new RegExp(line.split(/\s+/).map(literal).join("\\s*")).exec(text);
  return found ? [text.slice(0, found.index), html("mark", { id: "sought" }, found[0]), text.slice(found.index + found[0].length)] : [text];
}

/** @type {Show} */
export async function reader({ query, call, entitle }) {
  const size = 5000;
  const lead = 100; // tokens, which is more than a line has before its match
  const at = whole(query, "at");
  const from = whole(query, "from") || (at + lead < size ? 0 : at - lead);
  const which = query.has("id") ? { id: query.get("id") } : { document: whole(query, "number") || 1 };
  /** @type {Origin & {fields?: Record<string, string>, text: string, to: number, tokens: number}} */
  const page = await call("document", { ...which, from, tokens: size });
  const number = String(page.document);
  entitle(isolated(page.title || await titleOf(page.document, call)));
  return [
    note(sourceOf(page), ...Object.entries(page.fields ?? {}).flatMap(([name, value]) => [` · ${name}: `, isolated(value)]),
      " · ", link("search", { like: number }, "more like this")),
    card(html("p", { class: "document", dir: direction(page.text) }, ...withLine(page.text || "This document is empty.", query.get("find") ?? ""))),
    chips(`Tokens ${figure(from + 1)} to ${figure(page.to)} of ${figure(page.tokens)}`, [
      from > 0 && link("document", { number, from: String(Math.max(0, from - size)) }, "Read back"),
      page.to < page.tokens && link("document", { number, from: String(page.to) }, "Read on"),
    ]),
  ];
}
