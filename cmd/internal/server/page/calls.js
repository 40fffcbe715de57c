// @ts-check
// Calls to the server, and what to say when one fails.

import { amended, chips, html, link } from "./dom.js";
import { isolated, literal } from "./text.js";

/** @typedef {{class: string, error: string, word?: string, suggestions?: string[]}} Failure */

/** Seconds that an answer may take on its way, beyond the time that the server allows itself. */
const patience = 8;
let serverLimit = 0;

/** Fetches JSON, and rejects with a Failure. @type {(url: string, signal: AbortSignal, request?: object) => Promise<any>} */
export async function exchange(url, signal, request) {
  const seconds = patience + (url === "v1/info" ? 0 : serverLimit);
  const late = AbortSignal.timeout(1000 * seconds);
  const response = await fetch(url, { method: request ? "POST" : "GET", body: JSON.stringify(request), signal: AbortSignal.any([signal, late]) }).catch(() => null);
  const body = await response?.json().catch(() => null);
  serverLimit = Number(response?.headers.get("Lexspace-Timeout")) || serverLimit;
  if (response?.ok && body) return body;
  if (body?.class) throw body;
  let error = "The server does not answer.";
  if (late.aborted) error = `The server has not answered in ${Math.round(seconds)} seconds.`;
  else if (response) error = `The server cannot be reached: something on the way answered with status ${response.status}.`;
  throw { class: "unreachable", error: `${error} Is lexspace serve still running?` };
}

/** Replaces a word, or returns "" if the text lacks it. @type {(text: string, word: string, other: string) => string} */
function mended(text, word, other) {
  const sought = literal(word.normalize("NFKC"));
  const plain = text.normalize("NFKC");
  // It may be all there is but for punctuation, stand among other words, or be in text with no spaces.
  const places = [`^[\\p{P}\\s]*${sought}[\\p{P}\\s]*$`, `(?<![\\p{L}\\p{N}])${sought}(?![\\p{L}\\p{N}])`, sought];
  const pattern = places.map((place) => new RegExp(place, "giu")).find((p) => plain.match(p));
  return pattern ? plain.replace(pattern, () => other) : "";
}

/** @type {(failure: Failure, name: string, query: URLSearchParams, typed: string[]) => HTMLElement} */
export function explain({ class: kind, error, word = "", suggestions = [] }, name, query, typed) {
  // The server's own spelling of a word may be in no field. It then came from the first.
  const field = typed.find((field) => mended(query.get(field) ?? "", word, word)) ?? typed[0];
  const links = suggestions.map((other) => link(name, amended(query, { [field]: mended(query.get(field) ?? "", word, other) || other }), isolated(other)));
  if (word && name === "similar" && !query.has("guess")) links.push(link(name, amended(query, { guess: "1" }), "guess from its spelling"));
  if (!["bad_request", "unknown_word"].includes(kind)) links.push(html("a", { href: location.href }, "again"));
  return html("div", { class: "card failure", role: "alert" },
    html("p", {}, ...(suggestions.length ? ["Unknown word: ", isolated(word)] : [error])),
    chips("Try", links));
}
