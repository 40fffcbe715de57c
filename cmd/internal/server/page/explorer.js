// @ts-check
// The URL is the page's whole state: links and the form change it, and render shows it.

import { exchange, explain } from "./calls.js";
import { address, card, chips, figure, html, link, note, whole } from "./dom.js";
import { direction, isolated } from "./text.js";
import { views } from "./views.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./views.js").Models} Models */
/** @typedef {import("./views.js").View} View */
/** @typedef {import("./views.js").Visit} Visit */

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const form = /** @type {HTMLFormElement} */ (find("form"));
const answer = find("#answer");
const status = find("#status");
const tabs = Object.keys(views).filter((name) => views[name].tab);
let visit = new AbortController();

/** The fields that need text. @type {(view: View | undefined) => string[]} */
const typed = (view) => view?.fields.filter((field) => !field.options && !field.optional).map((field) => field.name) ?? [];

/** What a query asks of a view. Whatever else it holds is ignored. @type {(view: View, query: URLSearchParams) => Record<string, string>} */
const read = (view, query) => Object.fromEntries(view.fields.map(({ name, options }) => {
  const value = query.get(name)?.trim() ?? "";
  return [name, !options || options.includes(value) ? value : options[0]];
}));

/** @type {Visit["entitle"]} */
function entitle(...title) {
  find("h1").replaceChildren(...title);
  document.title = `${find("h1").textContent} · lexspace`;
}

/** @param {Models} models @param {URLSearchParams} query */
function showModels({ index, space }, query) {
  find("#models").textContent = [
    space && `${figure(space.vectors)} words in ${space.dims} dimensions`,
    index && `${figure(index.tokens)} tokens in ${figure(index.documents)} documents`,
  ].filter(Boolean).join(" · ");
  form.classList.toggle("parted", !!index && (index.sources > 1 || !!index.fields?.length || !!query.get("where")));
  form.querySelector("[name=where]")?.setAttribute("placeholder", [...index?.fields ?? [], "source"].map((field) => `${field}=…`).join("; "));
}

/** @param {string} name @param {URLSearchParams} query */
function showForm(name, query) {
  const view = views[name];
  const asked = read(view, query);
  form.hidden = view.fields.length === 0;
  if (form.getAttribute("action") !== name) {
    form.setAttribute("action", name);
    form.replaceChildren(...view.fields.map(({ name, label, options, optional }) =>
      html("label", { class: options ? "choice" : optional ? "optional" : "text" }, label, options
        ? html("select", { name }, ...options.map((option) => html("option", {}, option)))
        : html("input", { name, autocomplete: "off", autocapitalize: "off", ...(!optional && { required: "" }) }))),
    html("button", {}, "Show"));
    if (!asked[typed(view)[0]]) form.querySelector("input")?.focus();
  }
  for (const [field, value] of Object.entries(asked)) Object.assign(form.elements.namedItem(field) ?? {}, { value, dir: direction(value) });
  for (const tab of find("nav").children) tab.setAttribute("aria-current", tab.getAttribute("href") === name ? "page" : "false");
  entitle(view.title);
  if (view.tab) document.title = [asked[typed(view)[0]], view.tab, "lexspace"].filter(Boolean).join(" · ");
}

/** A card that fills with examples when they come. The view works without them. @type {(name: string, title: string, call: Visit["call"]) => HTMLElement} */
function examples(name, title, call) {
  const { operation } = views[name];
  const waiting = html("p", { class: "note", "aria-busy": "true" }, "Looking for examples…");
  /** @type {Promise<{requests: Record<string, string>[]}>} */
  const found = call("examples", { operation }).catch(() => ({ requests: [] }));
  found.then(({ requests }) => waiting.replaceWith(
    chips("Try", requests.map((request) => link(name, request, isolated(Object.values(request).join(" · "))))) || note("No example was found.")));
  return card(html("h2", {}, title), waiting);
}

/** The view that the URL names, or "" for the start page. @type {(query: URLSearchParams) => string} */
function route(query) {
  const name = location.pathname.split("/").at(-1) ?? "";
  if (name === "search" && whole(query, "like")) return "like";
  return name in views ? name : "";
}

async function render() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const query = new URLSearchParams(location.search);
  const focused = answer.contains(document.activeElement) && document.activeElement;
  const routed = route(query);
  let name = routed;
  /** @type {Visit["call"]} */
  const call = (operation, request) => exchange(`v1/${operation}`, signal, request);
  /** @type {Child[]} */
  let nodes;
  answer.setAttribute("aria-busy", "true");
  status.textContent = "Working…";
  if (routed) showForm(name, query);
  try {
    /** The server may have been restarted with other models since the last visit. @type {Models} */
    const models = await call("info", {});
    if (!routed) {
      name = models.space ? "similar" : "search";
      showForm(name, query);
    }
    showModels(models, query);
    /** @type {(name: string) => string | undefined} */
    const missing = (name) => views[name].needs.find((model) => !models[model]);
    if (missing(name)) throw { class: "not_loaded", error: `This view needs the corpus's ${missing(name)}: give it to lexspace serve.` };
    const asked = read(views[name], query);
    if (typed(views[name]).every((field) => asked[field])) {
      nodes = await views[name].show({ query, asked, models, call, get: (url) => exchange(url, signal), entitle, go });
    } else if (routed) {
      nodes = [examples(name, "Examples", call)];
    } else {
      nodes = tabs.filter((tab) => !missing(tab)).map((tab) => examples(tab, tab === name ? "Examples" : views[tab].title, call));
    }
  } catch (failure) {
    const known = failure instanceof Error ? { class: "internal", error: `The page failed: ${failure.message}` } : failure;
    nodes = [explain(/** @type {import("./calls.js").Failure} */ (known), name, query, typed(views[name]))];
  }
  if (signal.aborted) return;
  answer.replaceChildren(html("div", {}, ...nodes));
  answer.setAttribute("aria-busy", "false");
  status.textContent = "";
  if (focused && !form.contains(document.activeElement)) (document.getElementById(focused.id) ?? answer).focus({ preventScroll: true });
  if (history.state?.scroll) scrollTo(0, history.state.scroll);
  else document.getElementById("sought")?.scrollIntoView({ block: "center" });
}

/** @param {string} url @param {number} scroll */
function go(url, scroll = 0) {
  history.replaceState({ scroll: scrollY }, "");
  history[new URL(url, location.href).href === location.href ? "replaceState" : "pushState"]({ scroll }, "", url);
  scrollTo(0, scroll);
  render();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const before = new URLSearchParams(location.search);
  const next = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value));
  // Struck words stay struck while a query is the same, or grows or shrinks.
  const [shorter, longer] = [before, next].map((query) => query.get("text")?.trim() ?? "").sort((a, b) => a.length - b.length);
  if (shorter && longer.includes(shorter)) for (const word of before.getAll("without")) next.append("without", word);
  go(address(form.getAttribute("action") ?? "", next));
});

form.addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  input.dir = direction(input.value);
});

document.addEventListener("click", (event) => {
  const href = /** @type {Element} */ (event.target).closest("a:not([target])")?.getAttribute("href");
  if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(href);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  form.querySelector("input")?.focus();
  form.querySelector("input")?.select();
});

find("nav").append(...tabs.map((name) => html("a", { href: name }, views[name].tab)));
addEventListener("popstate", render);
render();
