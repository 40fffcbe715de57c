// @ts-check
// The table of views. Each turns its URL's query into calls, and the answers into nodes.

import { api } from "./api.js";
import { concordance, like, reader, search } from "./documents.js";
import { gap, neighbours, senses, why } from "./words.js";

/**
 * @typedef {object} Models
 * @property {{documents: number, tokens: number, sources: number, fields?: string[]}} [index]
 * @property {{vectors: number, dims: number}} [space]
 *
 * @typedef {object} Visit
 * @property {URLSearchParams} query
 * @property {Record<string, string>} asked the value of each of the view's fields
 * @property {Models} models
 * @property {(operation: string, request: object) => Promise<any>} call see openapi.json
 * @property {(url: string) => Promise<any>} get
 * @property {(...title: (Node | string)[]) => void} entitle replaces the view's title
 * @property {(url: string, scroll: number) => void} go
 *
 * @typedef {(visit: Visit) => Promise<import("./dom.js").Child[]>} Show
 * @typedef {{name: string, label: string, options?: string[], optional?: boolean}} Field
 *
 * @typedef {object} View
 * @property {string} title
 * @property {("index" | "space")[]} needs
 * @property {Show} show
 * @property {Field[]} fields
 * @property {string} [tab]
 * @property {string} [operation] whose examples are the view's
 */

/** @type {Field} */
const where = { name: "where", label: "Only in", optional: true };

/** @type {Record<string, View>} */
export const views = {
  similar: {
    tab: "Neighbours", title: "Which words are used like this one?", needs: ["space"], show: neighbours, operation: "similar",
    fields: [{ name: "word", label: "Word or phrase" }],
  },
  why: {
    tab: "Why", title: "Why are two words alike?", needs: ["space", "index"], show: why, operation: "why",
    fields: [{ name: "a", label: "One word" }, { name: "b", label: "Another" }],
  },
  gap: {
    tab: "Gap", title: "What fits the gap?", needs: ["index"], show: gap, operation: "expect",
    fields: [
      { name: "text", label: "Sentence, with ___ for the gap" },
      { name: "model", label: "Model", options: ["sentence", "ngram", "distance"] },
    ],
  },
  senses: {
    tab: "Senses", title: "Which senses does a word have?", needs: ["space", "index"], show: senses, operation: "senses/induce",
    fields: [{ name: "word", label: "Word" }, { name: "senses", label: "Senses", options: ["auto", "2", "3", "4", "5", "6", "7", "8"] }],
  },
  concordance: {
    tab: "Concordance", title: "Where does this occur?", needs: ["index"], show: concordance, operation: "concordance",
    fields: [
      { name: "pattern", label: "Words, with * for any and a|b for either" },
      where,
      { name: "sort", label: "Sort by", options: ["corpus", "left", "match", "right"] },
      { name: "lines", label: "Lines", options: ["all", "sample"] },
    ],
  },
  search: {
    tab: "Search", title: "Which documents are about this?", needs: ["index"], show: search, operation: "search",
    fields: [{ name: "text", label: 'Words, a "phrase", or -word to leave out' }, where],
  },
  like: { title: "Documents like this one", needs: ["index"], show: like, fields: [] },
  document: { title: "Document", needs: ["index"], show: reader, fields: [] },
  api: { title: "The API", needs: [], show: api, fields: [] },
};
