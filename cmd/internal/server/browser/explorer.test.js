// @ts-check
// The explorer as a user meets it. TestExplorer starts the servers and the proxy, and runs this:
//
//   node explorer.test.js chrome|firefox BROWSER URL

import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import axe from "axe-core";
import puppeteer from "puppeteer-core";

const [kind, executablePath, base] = process.argv.slice(2);
const timeout = 120_000; // only for what never comes, however busy the machine
const browser = await puppeteer.launch(kind === "firefox"
  ? { browser: "firefox", executablePath, timeout }
  : { executablePath, timeout, args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])] });
after(() => browser.close());
const [page] = await browser.pages();
page.setDefaultTimeout(timeout);
await page.goto(base);
await page.evaluate(axe.source);

/** Waits until nothing is loading. */
const settled = () => page.waitForFunction(() => document.querySelector("#answer[aria-busy=false]") && !document.querySelector("[aria-busy=true]"), { polling: 20 });

/** Goes to a view as the Back button would, which is much quicker than loading the page. @param {string} url */
async function open(url) {
  await page.evaluate((url) => {
    history.pushState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  }, base + url);
  await settled();
}

/** @type {(selector: string) => Promise<string[]>} */
const texts = (selector) => page.$$eval(selector, (all) => all.map((e) => e.textContent ?? ""));

/** @type {(selector: string) => Promise<string>} */
const text = async (selector) => (await texts(selector)).join("|");

/** Presses Enter on the first element that has a text. @param {string} selector @param {string} has */
async function press(selector, has = "") {
  assert.ok((await texts(selector)).some((text) => text.includes(has)), `no ${selector} has "${has}" in: ${await text("main")}`);
  await page.$$eval(selector, (all, has) => /** @type {HTMLElement} */ (all.find((e) => e.textContent?.includes(has))).focus(), has);
  await page.keyboard.press("Enter");
  await settled();
}

/** Makes the proxy send calls to a server. @type {(name: string) => Promise<unknown>} */
const serve = (name) => page.evaluate((name) => (document.cookie = `server=${name}`), name);

/** @type {(width: number) => Promise<void>} */
async function resize(width) {
  await page.setViewport({ width, height: 800 });
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
}

/** How far from the left a text starts in an element. @type {(selector: string, sought: string) => Promise<number>} */
const leftOf = (selector, sought) => page.$eval(selector, (element, sought) => {
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const at = nodes.currentNode.textContent?.indexOf(sought) ?? -1;
    if (at < 0) continue;
    const range = new Range();
    range.setStart(nodes.currentNode, at);
    range.setEnd(nodes.currentNode, at + sought.length);
    return range.getBoundingClientRect().left;
  }
  return NaN;
}, sought);

beforeEach(async () => {
  await serve("whole");
  await resize(1280);
});

test("every view has a URL, is accessible, and fits a narrow screen", async () => {
  for (const [url, selector, expected] of /** @type {[string, string, RegExp][]} */ ([
    ["?utm_source=x", "h2", /^Examples.*Which documents/],
    ["similar?word=tea", ".neighbours a", /coffee/],
    ["why?a=tea&b=coffee", "mark", /coffee/],
    ["gap?text=he+plays+the+___&model=x", "h2", /violin/],
    ["gap?text=no+gap", "[role=alert]", /no gap/],
    ["senses?word=bank+&senses=2", "h2", /^Sense 1\|Sense 2$/],
    ["senses?word=bank&senses=2&sense=2&skip=-1", "h2", /^Sense 2, from line 1$/],
    ["concordance?pattern=tea|coffee", ".lines mark", /tea.*coffee/],
    ["search?text=lute", "blockquote", /A lute <img src=x.*<img src=x>\.jsonl:/],
    ["search?like=1", "h1", /^Documents like Tale 1$/],
    ["document?number=1", ".document", /The baker bakes bread in the oven every morning, and/],
    ["api", "code", new RegExp(`^curl ${base}v1/similar -d '{"word":"`)],
  ])) {
    await resize(1280);
    await open(url);
    assert.match(await text(selector), expected, url);
    const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })"));
    assert.deepEqual(violations.map((v) => `${v.id}: ${v.nodes[0].html}`), [], url);
    await resize(320);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${url} is too wide`);
  }
});

test("no string becomes markup", () => assert.rejects(page.evaluate(() => (document.createElement("p").innerHTML = "<b>"))));

test("every example has an answer", async () => {
  await open("");
  const urls = await page.$$eval("#answer a", (all) => all.map((a) => a.getAttribute("href") ?? ""));
  assert.equal(new Set(urls.map((url) => url.split("?")[0])).size, 6);
  for (const url of urls) {
    await open(url);
    assert.ok((await texts(".neighbours li, blockquote, .lines li")).length > 0, url);
  }
});

test("by keyboard alone: mistype a word, take the suggestion, ask why, and go back", async () => {
  await open("api");
  await open("");
  await page.keyboard.type("Violn,\n");
  await settled();
  for (const expected of [/similar\?word=violin$/, /similar\?word=(?!violin)\w+$/]) {
    for (const key of /** @type {const} */ (["Tab", "Tab", "Enter"])) await page.keyboard.press(key);
    await settled();
    assert.match(await page.evaluate(() => location.href), expected);
    await page.keyboard.press("/");
  }
  await press(".aside a");
  assert.match(await text("h1"), /^Why/);
  await page.evaluate(() => history.back());
  await page.waitForSelector(".map");
});

test("why? is offered only where there are contexts", async () => {
  await open("similar?word=telecommunications");
  const rows = await texts(".neighbours li");
  assert.match(rows.find((row) => row.startsWith("donau")) ?? "", /why/);
  assert.match(rows.find((row) => row.startsWith("cocoa")) ?? "", /\d$/);
  await open("why?a=hot+tea&b=coffee");
  assert.match(await text("#answer"), /cosine.*none for: hot tea\.$/);
});

test("labels are whole, legible, and apart", async () => {
  await open("similar?word=telecommunications");
  assert.match(await text(".map a"), /donaudampfschifffahrtsgesellschaft/);
  for (const width of [375, 768, 1280]) {
    await resize(width);
    assert.deepEqual(await page.$$eval(".map a, .neighbours li > a", (labels) => labels.filter((label) => {
      const a = label.getBoundingClientRect();
      const card = label.closest(".card")?.getBoundingClientRect() ?? a;
      const others = labels.filter((other) => other !== label).map((other) => other.getBoundingClientRect());
      return label.children[0].getClientRects().length > 1 || a.height < 20 || a.right > card.right || a.bottom > card.bottom ||
        others.some((b) => a.left + 1 < b.right && b.left + 1 < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom);
    }).map((label) => label.textContent)), [], `at ${width} px`);
  }
});

test("Arabic reads from the right", async () => {
  await open("gap?text=سعر+___&model=ngram");
  assert.ok(await leftOf("cite", "___") < await leftOf("cite", "سعر"));
  assert.ok(await leftOf("blockquote p", "الإنتاج") < await leftOf("blockquote p", "OPEC"));
  await open("gap?text=سعر+___");
  assert.ok(await leftOf("cite", "over") < await leftOf("cite", "× "));
  assert.ok(await leftOf("cite", "× ") < await leftOf("cite", "___"));
  await open("concordance?pattern=النفط");
  assert.ok(await leftOf(".lines", "الإنتاج") < await leftOf(".lines", "OPEC"));
});

test("search marks the query's words, has more results, and opens documents", async () => {
  for (const query of ['"hot tea"', "tea, hot"]) {
    await open(`search?text=${query}`);
    assert.match(await text(".card mark.query"), /hot.*tea/);
  }
  await open("search?text=the+bread+tea+violin+bank");
  const first = await texts("h2");
  await press("#answer a", "More results");
  const [title] = await texts("h2");
  assert.ok(first.length === 10 && title.startsWith("Tale") && !first.includes(title));
  await press("h2 a");
  assert.equal(await text("h1"), title);
  await open("search?text=zithers");
  assert.match(await text("h2"), /^Zithers, which lie flat, have no…/);
  await open("search?text=violn");
  await press(".failure a");
  assert.match(await text(".card mark.query"), /violin/);
});

test("more like this starts with its hits", async () => {
  await resize(375);
  await open("search?like=1");
  assert.ok(await page.$eval(".card", (card) => card.getBoundingClientRect().top < 300));
});

test("struck words stay struck, and in their places", async () => {
  await open("search?text=violin");
  const words = await texts(".widening button");
  // The second is struck while the page loads for the first.
  await page.$$eval(".widening button", (all) => all.slice(1, 3).forEach((button) => button.click()));
  await settled();
  await press("form button");
  assert.deepEqual(await texts("[aria-pressed=true]"), words.slice(1, 3));
  assert.deepEqual((await texts(".widening button")).slice(0, 4), words.slice(0, 4));
  assert.ok(!(await texts("mark.widened")).includes(words[1]));
  await press("[aria-pressed=true]");
  await page.keyboard.press("Enter");
  await settled();
  assert.deepEqual(await texts("[aria-pressed=true]"), words.slice(1, 3));
});

test("a concordance is sorted, filtered and paged, and its lines open in place", async () => {
  await open("concordance?pattern=the&sort=right");
  const first = await texts(".after");
  assert.match(first[0], /^the bak/i);
  await press("#answer a", "More results");
  assert.match(await text(".key"), /^51 to 100 of/);
  await open("concordance?pattern=the&where=source%3Dnone");
  assert.doesNotMatch(await text("#answer"), /matches\. Yellow/);
  await open("concordance?pattern=finis");
  await press("cite a");
  assert.match(await text("#sought"), /zag Finis$/);
  await press("#answer a", "Read back");
  await press("#answer a", "Read on");
});

test("a server that lacks a model, is down or hangs gives a plain message, until it is back", async () => {
  await page.evaluate(() => {
    const unhurried = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (ms) => unhurried(document.cookie.includes("hung") ? ms / 100 : ms);
  });
  for (const [server, expected] of Object.entries({ space: /needs the corpus's index/, dead: /status 502/, hung: /has not answered in 8 seconds/ })) {
    await serve(server);
    await open("search?text=tea");
    assert.match(await text("[role=alert]"), expected);
    await serve("whole");
    await press(".failure a", "again");
    assert.match(await text("h2"), /Tale/);
  }
});

test("a view's address loads through the proxy", async () => {
  await page.goto(`${base}concordance?pattern=tea`);
  await settled();
  assert.match(await text(".lines mark"), /tea/);
});
