// Drives the built playground as a student would. Screenshots go to target/screenshots.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { click, download, link, serve, settled, shoot, shows, type } from "./site.js";

const site = await serve();
after(() => site.close());

test("the timeline, the passes, the analyses and the downloads", () =>
  site.visit("", async (page) => {
    await page.keyboard.press("ArrowRight");
    await shows(page, "#place", /^1 of/);
    await click(page, '#passes button:text-is("licm")');
    await shows(page, "#listing .moved", /t1 = addr\(a\) - 4/);
    await shoot(page, "steps");
    assert.match(await download(page, "svg"), /^<svg/);
    assert.match(await download(page, "dot"), /digraph/);
    assert.match(await download(page, "slides"), /Strength reduction/);

    await click(page, "#first");
    await page.locator("#listing .line").first().click();
    await shows(page, "#editor .lit", "sum = 0");
    assert.equal(await page.locator("#graph rect.lit").count(), 1);
    await page.locator(".cm-line", { hasText: "a(i)*a(i)" }).click();
    await shows(page, "#listing .lit", "= sum +");
    await page.locator("#graph rect[data-stmts]").first().click();
    await shows(page, "#listing .lit", "sum = 0");

    await click(page, '#pipeline [aria-label="Run sr"]');
    assert.equal(await page.locator('#passes button:text-is("sr")').count(), 0);

    await click(page, "#tab-analyse");
    await shows(page, "#facts", "Live at Exit");
    await page.locator("#round").press("Home");
    await shows(page, "#facts", "Every other fact starts as");
    await page.click("#round-forward");
    await shows(page, "#facts td.changed", /sum} \*$/);
    await shoot(page, "analyse");

    const fragment = await link(page);
    const seen = (page) => page.locator("main").innerText();
    await site.visit(fragment, async (copy) => assert.equal(await seen(copy), await seen(page)));
  }));

test("passes are reordered by key, by button and by dragging", () =>
  site.visit("example=sumsq.f90&passes=lcse,licm,dce", async (page) => {
    const chip = (name) => page.locator(`#pipeline button:text-is("${name}")`);
    const order = async () => (await page.locator("#pipeline .chips button").allTextContents()).join();
    await chip("lcse").press("Shift+ArrowRight");
    assert.equal(await order(), "licm,lcse,dce");
    await page.click("#pipeline-later");
    assert.equal(await order(), "licm,dce,lcse");
    await chip("lcse").dragTo(chip("licm"));
    assert.equal(await order(), "lcse,licm,dce");
    await settled(page);
    assert.equal(await page.locator("#passes button").first().textContent(), "lcse");
  }));

test("a long graph is drawn wherever it is scrolled to, and follows the selection", () =>
  site.visit("", async (page) => {
    await type(page, readFileSync(new URL("latency/nests.f90", import.meta.url), "utf8"));
    assert.doesNotMatch(await page.textContent("#graph"), /Exit/);
    await page.locator("#graph").press("End");
    await shows(page, "#graph text", "Exit");
    await page.locator("#listing .line").first().click();
    await shows(page, "#graph text", "Entry");
    assert.equal(await page.locator("#graph rect.lit").count(), 1);
  }));

test("the syntax tree, with types, and an allocation of registers", () =>
  site.visit("example=sumsq.f90&view=ast", async (page) => {
    await page.getByLabel("With types").check();
    await shows(page, "#facts", "sum : integer");
    await page.selectOption("#view", "intervals");
    await page.selectOption("#registers", "3");
    await shows(page, "#facts", "spill1");
  }));

test("messages, runs, comparisons, and text that looks like markup", () =>
  site.visit("example=sumsq.f90", async (page) => {
    await click(page, "#tab-run");
    await page.fill("#values [name=n]", "3");
    await page.fill("#values [name=a]", "1, 2, 3");
    await page.click("#start");
    await shows(page, "#outcomes .card:last-child", "sum = 14");
    await shoot(page, "run");
    await click(page, "#tab-compare");
    await page.click("#race");
    await shows(page, "#counts .card:last-child", "sum = 14");
    await shoot(page, "compare");

    await click(page, "#tab-run");
    await type(page, "10 i = 1 - i\ngoto 10\n");
    await page.click("#start");
    await shows(page, "#outcomes", "Running");
    await page.click('#start:text-is("Stop")');
    await shows(page, "#outcomes", "Stopped");

    const markup = "</text><img src=x><script>boom()</script>";
    await type(page, `print *, '${markup}'\n`);
    await page.click("#start");
    await shows(page, "#outcomes pre", markup);
    await click(page, "#tab-steps");
    await shows(page, "#graph", "<img");
    assert.equal(await page.locator("main :is(script, img[src])").count(), 0);

    await type(page, "! é😀\nx = (y + 1\n");
    await shows(page, "#messages", "Error, line 2");
    await page.waitForSelector(".cm-lintRange-error, .cm-lintPoint-error", { state: "attached" });
    await shoot(page, "error");

    await page.evaluate(() => location.assign("#v1=eJyr"));
    await shows(page, "#notice", "damaged");
    await page.evaluate(() => location.assign("#v2=x"));
    await shows(page, "#notice", "another version");
  }));

test("a lab is marked, and gives hints", () =>
  site.visit("lab=2", async (page) => {
    const [question, answer] = [page.locator(".question").first(), page.locator(".question textarea").first()];
    await answer.fill("1 2");
    await answer.press("Control+Enter");
    await question.locator(".score.wrong").waitFor();
    await question.getByText("Hint", { exact: true }).click();
    await question.locator(".hints li").waitFor();
    await shoot(page, "lab");
  }));

test("it fits a phone, and follows a dark theme", () =>
  site.visit(
    "example=gcd.f90",
    async (page) => {
      assert.equal(await page.getAttribute("html", "data-theme"), "dark");
      for (const tab of ["labs", "compare", "run", "analyse", "steps"]) {
        await click(page, `#tab-${tab}`);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), tab);
      }
      await page.click("#keep");
      await page.click("#manage");
      assert.ok(await page.$eval("#programs", (dialog) => dialog.scrollWidth <= dialog.clientWidth));
      await page.click("#close");
      await click(page, "#forward");
      await shoot(page, "phone");
      await page.setViewportSize({ width: 1366, height: 800 });
      await shoot(page, "dark");
    },
    { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
  ));
