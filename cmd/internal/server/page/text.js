// @ts-check
// Text of the corpus, in its reading order and with its source.

import { html, link, note } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{source: string, line: number, document: number, id?: string, title?: string}} Origin */
/** @typedef {Origin & {left: string, match: string, right: string, tight_left?: boolean, tight_right?: boolean, token?: number}} Excerpt */

const rightToLeft = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** The direction of most of a text's words. A browser's own guess goes by the first alone. @type {(text: string) => "ltr" | "rtl"} */
export function direction(text) {
  const words = text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const leftward = words.filter((word) => rightToLeft.test(word)).length;
  return leftward > 0 && 2 * leftward >= words.length ? "rtl" : "ltr";
}

/** Text that keeps its order among other text. @type {(text: string) => HTMLElement} */
export const isolated = (text) => html("bdi", { dir: direction(text) }, text);

/** A text as a regular expression. @type {(text: string) => string} */
export const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @type {(lead: string, words: string[] | undefined) => Child} */
export const listed = (lead, words) => words && note(lead, ...words.flatMap((word, i) => [i ? ", " : ": ", isolated(word)]), ".");

/** @type {(origin: Origin) => HTMLElement} */
export const sourceOf = ({ source, line, id }) => html("bdi", { dir: "ltr" }, isolated(source), `:${line}`, id && ` (${id})`);

/** What stands before a match, the match, and what follows. @type {(e: Excerpt) => string[]} */
export const thirds = (e) => [e.tight_left ? e.left : `${e.left} `, e.match, e.tight_right ? e.right : ` ${e.right}`];

/** A link that opens a line's document at that line. @type {(e: Excerpt) => HTMLElement} */
export const opener = (e) =>
  link("document", { number: String(e.document), at: String(e.token ?? 0), find: thirds(e).join("").trim() }, e.title ? isolated(e.title) : sourceOf(e));

/** A model's reason is English that quotes the corpus, as in "×2.5 over tea: 14× a cup of ___". @type {(reason: string, dir: string) => Child[]} */
export const reasonIn = (reason, dir) =>
  reason.split(/(\d+× |: |over |near |soon \w+ |, in a sample)/).map((piece) =>
    (piece.includes("___") || rightToLeft.test(piece) ? html("bdi", { dir }, piece) : piece));

/** A corpus line with its source. @type {(e: Excerpt & {reason?: string}) => HTMLElement} */
export function excerpt(e) {
  const [left, match, right] = thirds(e);
  const dir = direction(left + match + right);
  return html("blockquote", {},
    html("p", { dir }, left, html("mark", {}, match), right),
    html("cite", {}, opener(e), ...(e.title ? [" · ", sourceOf(e)] : []), ...(e.reason ? [" · ", ...reasonIn(e.reason, dir)] : [])));
}
