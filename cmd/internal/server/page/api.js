// @ts-check
// The API's page, made from its OpenAPI description.

import { card, html, note } from "./dom.js";

/** @typedef {{type: string, description?: string, default?: unknown, enum?: string[]}} Property */
/** @typedef {{properties: Record<string, Property>, required: string[], examples: object[]}} Schema */
/** @typedef {{summary: string, description: string, requestBody: {content: Record<string, {schema: Schema}>}}} Operation */

/** A command to copy. @type {(name: string, request: object) => HTMLElement} */
function command(name, request) {
  const text = `curl ${new URL(`v1/${name}`, location.href)} -d '${JSON.stringify(request).replaceAll("'", "\\u0027")}'`;
  const code = html("code", {}, text);
  const button = html("button", { "aria-label": `Copy the call of ${name}` }, "Copy");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code);
    // A page that is neither local nor encrypted has no clipboard.
    button.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", () => "") || "Selected";
  });
  return html("p", { class: "command" }, code, button);
}

/** @type {(schema: Schema) => HTMLElement[]} */
const fields = (schema) => Object.entries(schema.properties).flatMap(([name, p]) => [
  html("dt", {}, html("code", {}, name)),
  html("dd", {}, p.enum?.join(" or ") ?? p.type, schema.required.includes(name) && ", required",
    p.default !== undefined && `, by default ${p.default}`, `. ${p.description ?? ""}`),
]);

/** @type {import("./views.js").Show} */
export async function api({ call, get, models }) {
  const first = models.space ? "similar" : "search";
  /** @type {[{paths: Record<string, {post: Operation}>}, {requests: object[]}]} */
  const [{ paths }, { requests }] = await Promise.all([get("openapi.json"), call("examples", { operation: first })]);
  return [
    note("Each operation is a POST of a JSON object. ", html("a", { href: "openapi.json", target: "_self" }, "openapi.json"),
      " describes every request and answer. The first call fits this corpus; put your own words in the others."),
    card(html("h2", {}, "A first call"), requests.length > 0 ? command(first, requests[0]) : command("info", {})),
    ...Object.entries(paths).map(([path, { post }]) => {
      const name = path.replace("/v1/", "");
      const { schema } = post.requestBody.content["application/json"];
      const terms = fields(schema);
      return card(html("h2", {}, name), note(`${post.summary} ${post.description}`), command(name, schema.examples[0]),
        terms.length > 0 && html("details", {}, html("summary", {}, "Fields"), html("dl", {}, ...terms)));
    }),
  ];
}
