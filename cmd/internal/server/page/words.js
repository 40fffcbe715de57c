// @ts-check
// The views of words: their neighbours, shared contexts, gaps and senses.

import { address, card, chips, figure, gauge, html, key, link, note, pager, ranked, whole } from "./dom.js";
import { map } from "./map.js";
import { direction, excerpt, isolated, listed, reasonIn } from "./text.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./text.js").Excerpt} Excerpt */
/** @typedef {import("./views.js").Show} Show */

/** @type {(share: number) => string} */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {Show} */
export async function neighbours({ asked: { word }, query, call, models }) {
  /** @type {{source: string, neighbours: {word: string, cosine: number}[], vectors: number[][]}} */
  const answer = await call("similar", { word, top: 20, vectors: true, guess: query.has("guess") });
  if (answer.neighbours.length === 0) return [note("This word has no neighbours.")];
  /** @type {{words: string[]}} */
  const { words: explainable } = models.index ? await call("explainable", { words: [word, ...answer.neighbours.map((n) => n.word)] }) : { words: [] };
  const rows = answer.neighbours.map((n) => html("li", {},
    link("similar", { word: n.word }, isolated(n.word)),
    gauge(n.cosine, n.cosine.toFixed(3)),
    explainable.includes(word) && html("span", { class: "aside" }, explainable.includes(n.word) &&
      html("a", { href: address("why", { a: word, b: n.word }), "aria-label": `Why ${n.word}?` }, "why?"))));
  return [
    answer.source === "spelling" && note("This word was placed by its spelling, so its neighbours are a guess."),
    key("The figure is the cosine: 1 for words that are used just alike, and about 0 for unrelated ones. On the map, your word is the orange one."),
    html("div", { class: "columns" },
      card(html("h2", { class: "label" }, "By cosine"), html("ol", { class: "neighbours" }, ...rows)),
      card(html("h2", { class: "label" }, "Nearer is more alike, roughly"), map(word, answer.neighbours, answer.vectors))),
  ];
}

/** @type {Show} */
export async function why({ asked, call }) {
  /** @type {{words: string[]}} */
  const { words } = await call("explainable", { words: [asked.a, asked.b] });
  if (words.length < 2) {
    const { cosine } = await call("cosine", asked);
    return [
      note(`Their cosine is ${cosine.toFixed(3)}.`),
      listed("Contexts are counted for single words of the index, so there are none for", [asked.a, asked.b].filter((word) => !words.includes(word))),
    ];
  }
  /** @type {{cosine: number, reasons: {context: string, score: number, excerpts: Excerpt[]}[]}} */
  const { cosine, reasons } = await call("why", { ...asked, top: 8 });
  return [
    note(`Their cosine is ${cosine.toFixed(3)}. ${reasons.length ? "Both occur near these words." : "They share no context in this corpus."}`),
    reasons.length > 0 && key("A score grows with how often, and how far beyond chance, both words meet that context. Bars compare it with the best. ",
      html("mark", {}, "Yellow"), " runs from your word to the context."),
    ...reasons.map((r) => ranked(isolated(r.context), gauge(r.score / reasons[0].score, r.score.toFixed(2)), ...r.excerpts.map(excerpt))),
  ];
}

/** @type {Record<string, string>} */
const gapKeys = {
  sentence: "The figure is the word's probability in the gap. “×2.5 over tea: 14× near cup” says that it was seen near cup 14 times, which raises its odds against tea 2.5 times.",
  ngram: "The figure is the word's probability in the gap. “5× of ___” says how often it fills that pattern in the corpus.",
  distance: "A score is the product of how well the best left and right contexts in the corpus match yours. It is no probability.",
};

/** @type {Show} */
export async function gap({ asked, call }) {
  /** @type {{fillers: {word: string, score: number, evidence?: (Excerpt & {reason: string})[]}[], unknown?: string[]}} */
  const { fillers, unknown } = await call("expect", { ...asked, evidence: 2 });
  return [
    listed("The corpus does not have", unknown),
    key(gapKeys[asked.model], " ", html("mark", {}, "Yellow"), " is the word in the corpus."),
    ...fillers.map((f) => ranked(isolated(f.word), gauge(f.score, asked.model === "distance" ? f.score.toPrecision(3) : percent(f.score)),
      ...(f.evidence?.map((e) => (e.match ? excerpt(e) : note(...reasonIn(e.reason, direction(asked.text))))) ?? [note("Never seen in this context.")]))),
  ];
}

/** @typedef {{name: string, share: number, personal: boolean, substitutes: string[], cues: string[], lines: Excerpt[], uses?: Usage[]}} Usage */

/** @type {(title: string, u: Usage, ...more: Child[]) => HTMLElement} */
function usage(title, u, ...more) {
  return ranked(title, gauge(u.share, percent(u.share)),
    chips("Like", u.substitutes.map((word) => link("similar", { word }, word))),
    chips("Near", u.cues.map((pattern) => link("concordance", { pattern }, pattern))),
    ...u.lines.map(excerpt), ...more);
}

/** @type {Show} */
export async function senses({ asked, query, call }) {
  const inquiry = { word: asked.word, senses: Number(asked.senses) || 0 };
  const sense = query.get("sense");
  if (sense) {
    const skip = whole(query, "skip");
    const top = 100;
    /** @type {{lines: Excerpt[], more: boolean}} */
    const { lines, more } = await call("senses/lines", { ...inquiry, sense, skip, top });
    return [
      chips("Show", [link("senses", asked, "all senses")]),
      card(html("h2", {}, `Sense ${sense}, from line ${skip + 1}`), ...lines.map(excerpt)),
      pager("senses", query, top, more),
    ];
  }
  /** @type {{occurrences: number, sampled: number, caveat?: string, senses: Usage[]}} */
  const found = await call("senses/induce", { ...inquiry, uses: query.has("uses") });
  return [
    found.caveat && note(`There is ${found.caveat}.`),
    key(`The figure is a sense's share of ${figure(found.sampled)} of the word's ${figure(found.occurrences)} occurrences. `,
      "“Like” could stand in its place, and “Near” stand close to it in that sense. ", html("mark", {}, "Yellow"), " is the word."),
    ...found.senses.flatMap((s) => [
      usage(`Sense ${s.name}${s.personal ? ", a name" : ""}`, s,
        chips("Show", [link("senses", { ...asked, sense: s.name }, "all its lines"), !s.uses && link("senses", { ...asked, uses: "1" }, "kinds of use")])),
      ...(s.uses && s.uses.length > 1 ? s.uses : []).map((u) => usage(`Use ${u.name}`, u)),
    ]),
  ];
}
