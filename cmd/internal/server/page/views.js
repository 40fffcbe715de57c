// @ts-check
// The views. Each turns its URL's query into calls, and the answers into nodes.

import { address, card, excerpt, gauge, html, note, ranked } from "./dom.js";
import { map } from "./map.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./dom.js").Excerpt} Excerpt */
/** @typedef {{word: string, weight: number}} Weighted */
/**
 * @typedef {object} Visit
 * @property {URLSearchParams} query
 * @property {(operation: string, request: object) => Promise<any>} call see /openapi.json
 * @property {boolean} hasIndex
 *
 * @typedef {{name: string, label: string, hint: string, options?: string[]}} Field
 *
 * @typedef {object} View
 * @property {string} tab
 * @property {string} title
 * @property {("index" | "space")[]} needs
 * @property {Field[]} fields
 * @property {(visit: Visit) => Promise<Child[]>} show
 */

/** @type {(share: number) => string} */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {(label: string, links: HTMLElement[]) => Child} */
const chips = (label, links) => links.length > 0 && html("p", { class: "chips" }, html("span", {}, label), ...links);

/** @type {View["show"]} */
async function neighbours({ query, call, hasIndex }) {
  const word = query.get("word") ?? "";
  /** @type {{source: string, neighbours: {word: string, cosine: number}[], vectors: number[][]}} */
  const answer = await call("similar", { word, top: 20, vectors: true, guess: query.has("guess") });
  if (answer.neighbours.length === 0) return [note("This word has no neighbours.")];
  const rows = answer.neighbours.map((n) => html("li", {},
    html("a", { href: address("/similar", { word: n.word }), dir: "auto" }, n.word),
    gauge(n.cosine, n.cosine.toFixed(3)),
    hasIndex && answer.source === "word" &&
      html("a", { class: "aside", href: address("/why", { a: word, b: n.word }), "aria-label": `Why ${n.word}?` }, "why?")));
  return [
    answer.source === "spelling" && note("This word was placed by its spelling, so its neighbours are a guess."),
    html("div", { class: "columns" },
      card(html("h2", { class: "label" }, "By cosine"), html("ol", { class: "neighbours" }, ...rows)),
      card(html("h2", { class: "label" }, "Nearer is more alike, roughly"),
        map(word, answer.neighbours, answer.vectors, Math.max(300, Math.min(600, innerWidth - 64))))),
  ];
}

/** @type {View["show"]} */
async function why({ query, call }) {
  /** @type {{cosine: number, reasons: {context: string, score: number, excerpts: Excerpt[]}[]}} */
  const { cosine, reasons } = await call("why", { a: query.get("a"), b: query.get("b"), top: 8 });
  return [
    note(`Their cosine is ${cosine.toFixed(3)}. ${reasons.length ? "Both occur near these words:" : "They share no context in this corpus."}`),
    ...reasons.map((r) => ranked(r.context, gauge(r.score / reasons[0].score, r.score.toFixed(2)), ...r.excerpts.map((e) => excerpt(e)))),
  ];
}

/** @type {View["show"]} */
async function gap({ query, call }) {
  const model = query.get("model") ?? "sentence";
  /** @type {{fillers: {word: string, score: number, evidence?: (Excerpt & {reason: string})[]}[], unknown?: string[]}} */
  const { fillers, unknown } = await call("expect", { text: query.get("text"), model, evidence: 2 });
  const cards = fillers.map((f) => ranked(f.word, gauge(f.score, model !== "distance" ? percent(f.score) : f.score.toPrecision(3)),
    ...(f.evidence?.map((e) => e.match ? excerpt(e, e.reason) : note(e.reason)) ?? [note("Never seen in this context.")])));
  return [unknown && note(`The corpus does not have: ${unknown.join(", ")}.`), ...cards];
}

/** @typedef {{name: string, share: number, personal: boolean, substitutes: string[], cues: string[], lines: Excerpt[], uses?: Usage[]}} Usage */

/** @type {(u: Usage) => Child[]} */
function usage(u) {
  /** @type {(words: string[]) => HTMLElement[]} */
  const links = (words) => words.map((word) => html("a", { href: address("/similar", { word }) }, word));
  return [chips("Like", links(u.substitutes)), chips("Near", links(u.cues)), ...u.lines.map((e) => excerpt(e))];
}

/** @type {View["show"]} */
async function senses({ query, call }) {
  const asked = { word: query.get("word") ?? "", senses: query.get("senses") ?? "auto" };
  const inquiry = { word: asked.word, senses: Number(asked.senses) || 0 };
  /** @type {(text: string, more: Record<string, string>) => HTMLElement} */
  const link = (text, more) => html("a", { href: address("/senses", { ...asked, ...more }) }, text);
  const sense = query.get("sense");
  if (sense) {
    const skip = Number(query.get("skip"));
    /** @type {{lines: Excerpt[], more: boolean}} */
    const { lines, more } = await call("senses/lines", { ...inquiry, sense, skip });
    return [
      card(html("h2", {}, `Sense ${sense}, from line ${skip + 1}`), ...lines.map((e) => excerpt(e))),
      chips("Show", [link("all senses", {}), ...(more ? [link("more lines", { sense, skip: String(skip + lines.length) })] : [])]),
    ];
  }
  /** @type {{occurrences: number, sampled: number, caveat?: string, senses: Usage[]}} */
  const found = await call("senses/induce", { ...inquiry, uses: query.has("uses") });
  return [
    note(`From ${found.sampled.toLocaleString("en")} of its ${found.occurrences.toLocaleString("en")} occurrences.`),
    found.caveat && note(`There is ${found.caveat}.`),
    ...found.senses.flatMap((s) => [
      ranked(`Sense ${s.name}${s.personal ? ", a name" : ""}`, gauge(s.share, percent(s.share)), ...usage(s),
        chips("Show", [link("all its lines", { sense: s.name }), ...(s.uses ? [] : [link("kinds of use", { uses: "1" })])])),
      ...(s.uses && s.uses.length > 1 ? s.uses : []).map((u) => ranked(`Use ${u.name}`, gauge(u.share, percent(u.share)), ...usage(u))),
    ]),
  ];
}

/** @type {View["show"]} */
async function search({ query, call }) {
  const like = Number(query.get("like")), without = query.getAll("without");
  /** @type {{hits: {document: number, score: number, source: string, line: number, id?: string, snippet?: string}[], widened?: Weighted[], unknown?: string[]}} */
  const { hits, widened = [], unknown } = await call("search", { text: query.get("text") ?? "", like, without });
  /** @type {{words: Weighted[]}} */
  const { words } = like ? await call("describe", { document: like }) : { words: [] };
  /** @type {(word: string) => HTMLElement} */
  const toggle = (word) => {
    const struck = without.includes(word);
    const next = struck ? [...query].filter(([k, v]) => k !== "without" || v !== word) : [...query, ["without", word]];
    return html("a", {
      id: `widened-${word}`, class: struck ? "struck" : "added", href: address("/search", next),
      "aria-label": `${struck ? "Restore" : "Strike out"} ${word}`,
    }, word);
  };
  const asked = (query.get("text") ?? "").toLowerCase().split(/\s+/), added = widened.map((w) => w.word);
  /** @type {(token: string) => Child} */
  const highlight = (token) =>
    token && asked.includes(token.toLowerCase()) ? html("mark", {}, token) : added.includes(token) ? html("mark", { class: "widened" }, token) : token;
  return [
    chips(`Document ${like} is about`, words.map((w) => html("a", { href: address("/search", { text: w.word }) }, w.word))),
    chips("Widened with", [...new Set([...added, ...without])].map(toggle)),
    unknown && note(`No document has: ${unknown.join(", ")}.`),
    hits.length === 0 && note("No document was found."),
    ...hits.map((h) => ranked(h.id ?? `Document ${h.document}`, gauge(h.score / hits[0].score, h.score.toFixed(2)),
      html("blockquote", {},
        html("p", { dir: "auto" }, ...(h.snippet ?? "").split(/( )/).map(highlight)),
        html("cite", {}, `${h.source}:${h.line} · `, html("a", { href: address("/search", { like: String(h.document) }) }, "more like this"))))),
  ];
}

/** @type {Record<string, View>} */
export const views = {
  "/similar": {
    tab: "Neighbours", title: "Which words are used like this one?", needs: ["space"], show: neighbours,
    fields: [{ name: "word", label: "Word or phrase", hint: "violin" }],
  },
  "/why": {
    tab: "Why", title: "Why are two words alike?", needs: ["space", "index"], show: why,
    fields: [{ name: "a", label: "One word", hint: "violin" }, { name: "b", label: "Another", hint: "cello" }],
  },
  "/gap": {
    tab: "Gap", title: "What fits the gap?", needs: ["index"], show: gap,
    fields: [
      { name: "text", label: "Sentence, with ___ for the gap", hint: "She put the flowers in a ___ on the table." },
      { name: "model", label: "Model", hint: "", options: ["sentence", "ngram", "distance"] },
    ],
  },
  "/senses": {
    tab: "Senses", title: "Which senses does a word have?", needs: ["space", "index"], show: senses,
    fields: [
      { name: "word", label: "Word", hint: "bank" },
      { name: "senses", label: "Senses", hint: "", options: ["auto", "2", "3", "4", "5", "6", "8"] },
    ],
  },
  "/search": {
    tab: "Search", title: "Which documents are about this?", needs: ["index"], show: search,
    fields: [{ name: "text", label: "Query", hint: "violin makers of Italy" }],
  },
};
