// The passes on loop nests: their steps as Fortran, their options, their views, and the cache misses that they save.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { choose, click, download, holds, link, reload, serve, settled, shoot, shows, type, unpack } from "./site.js";

const site = await serve();
after(() => site.close());

const chips = (page) => page.locator("#pipeline .chips button").allTextContents();
const litSource = (page) => page.locator("#editor .lit").allTextContents();

test("-O3 tells the loops as written, each change as Fortran, and then the 3AC", () =>
  site.visit("", async (page) => {
    await choose(page, "#example", "product.f90");
    await choose(page, "#pipeline-level", "3");
    await shows(page, "#title", "The loops as written");
    await shows(page, "#listing", "c(i, j) = c(i, j) + a(i, k)*b(k, j)");
    await shows(page, "#graph", "flow c");
    assert.ok(await page.isHidden("#refusals"));
    await shoot(page, "nests-written");
    assert.match(await download(page, "dot"), /flow c/);

    await click(page, "#listing .line:has-text('do k')");
    await shows(page, "#editor .lit", "do");
    assert.equal((await litSource(page)).join(""), "do k = 1, n");
    await page.locator("#graph rect[data-stmts]").first().click();
    await shows(page, "#listing .lit", "c(i, j) = 0");
    await page.click("#listing", { position: { x: 2, y: 2 } });

    await click(page, "#forward");
    await shows(page, "#title", /for nests/);
    await shows(page, "#listing .added", "do ");
    await shoot(page, "nests-step");

    await click(page, "#passes button:has-text('to 3AC')");
    await shows(page, "#note", "with the changed loops");
    assert.ok(await page.isHidden("#graph-caption"));
    await click(page, "#back");
    await shoot(page, "nests-last-step");
    await click(page, "#last");
    await shows(page, "#title", "The result");
    assert.match(await download(page, "fortran"), /^! The product[\s\S]*do j = 1, .*, \d/);
    assert.match(await download(page, "slides"), /interchange/i);
  }));

test("where -O3 changes no nest, it starts with the 3AC unless declined edits are wanted", () =>
  site.visit("example=sumsq.f90", async (page) => {
    await choose(page, "#pipeline-level", "3");
    await shows(page, "#title", "The program as written");
    await click(page, "#declined");
    await click(page, "#forward");
    await shows(page, "#reason.declined", "The loop holds no other");
    await click(page, "#forward");
    await shows(page, "#note", "of the program as written");
  }));

test("a pass that is asked for by name says at once why it is refused", () =>
  site.visit("example=slant.f90&passes=interchange,lcse", async (page, newTab) => {
    await shows(page, "#refusals", /interchange is refused.*\(<, >\)/);
    await shoot(page, "nests-refused");
    await shows(await newTab("example=slant.f90&passes=reverse@q"), "#refusals", "No loop of a nest has q");
    await shows(await newTab("example=sumsq.f90&passes=interchange"), "#refusals", "No loop of this routine");
    await shows(await newTab("example=appel.tac&passes=tile"), "#refusals", "Only Fortran has loop nests");

    await type(page, "do i = 1, 3 ! <img src=x>\n  print *, i\nend do\n");
    await shows(page, "#refusals", "The loop is left alone");
    await shows(page, "#listing", "do i = 1, 3 ! <img src=x>");
    assert.equal(await page.locator("#steps img").count(), 0);
  }));

test("a pass takes a number and a loop, which links and saved work keep", () =>
  site.visit("example=product.f90&passes=lcse", async (page, newTab) => {
    await click(page, "#keep");
    await choose(page, "#pipeline-add", "tile");
    await choose(page, "#pipeline-option", "tile:4");
    await page.locator("#pipeline-loop").pressSequentially("1, 2");
    await holds(page, "#pipeline-loop", "12");
    await page.fill("#pipeline-loop", "j");
    await settled(page);
    assert.deepEqual(await chips(page), ["tile:4@j", "lcse"]);
    await choose(page, "#pipeline-option", "tile:32");
    await click(page, "#passes button:has-text('to 3AC')");
    await click(page, "#back");
    await shows(page, "#listing", "do jj = 1, n, 32");
    await shoot(page, "nests-editor");

    assert.deepEqual(await chips(await newTab(await link(page))), ["tile:32@j", "lcse"]);
    await reload(page);
    assert.deepEqual(await chips(page), ["tile:32@j", "lcse"]);
    assert.deepEqual(await chips(await newTab()), ["tile:32@j", "lcse"]);
  }));

test("with no other passes, the result is Fortran", () =>
  site.visit("example=wave.f90&passes=skew,interchange", async (page) => {
    await click(page, "#last");
    await shows(page, "#note", "The loops after 2 changes");
    await shows(page, "#listing", "max(");
    await choose(page, "#example", "appel.tac");
    await page.click("#download");
    assert.ok(await page.isHidden("#download-fortran"));
  }));

test("a run counts each array's misses, as written and after the passes", () =>
  site.visit("example=product.f90&passes=nests", async (page, newTab) => {
    await click(page, "#tab-run");
    await page.fill("#values [name=n]", "32");
    await click(page, "#count-misses");
    await page.click("#start");
    await shows(page, "#outcomes .card:nth-child(1) tbody tr", /^a32,76832,768100\.0%$/);
    const totals = await page.locator(".misses .count strong").allTextContents();
    const [written, changed] = totals.map((total) => Number(total.replaceAll(",", "")));
    assert.ok(changed < written / 2, `${totals}`);
    await shoot(page, "misses");

    const { cache, ...older } = unpack(await link(page));
    assert.equal(cache, "1k,32,2");
    const before = await newTab(`v1=${deflateSync(JSON.stringify(older)).toString("base64url")}`);
    assert.ok(!(await before.isChecked("#count-misses")));
    await holds(await newTab("example=product.f90&cache=2k,64,1"), "#cache", "2k,64,1");

    await click(page, "#pipeline-machine");
    await page.click("#start");
    await shows(page, "#outcomes .card:nth-child(2)", "this is machine code");
    await page.fill("#cache", "1k,33,2");
    await settled(page);
    await page.click("#start");
    await shows(page, "#outcomes .failure", "a power of two");
  }));

test("the views of Fortran have their own pictures, and no flow graph", () =>
  site.visit("example=wave.f90&passes=tile:2&view=deps", async (page) => {
    await shows(page, "#facts", "is assigned at");
    await shows(page, "#drawing", "flow a");
    await shoot(page, "deps");
    await click(page, "#round-first");
    await shows(page, "#round-place", "Step 1 of");
    await shows(page, "#drawing", "flow a");
    await shoot(page, "deps-step");

    await choose(page, "#view", "iterations");
    await page.selectOption("#subject", { label: "after the passes on loop nests" });
    await shows(page, "#facts", "a letter marks a tile");
    await shows(page, "#drawing", "After");
    await shoot(page, "iterations");
    assert.match(await download(page, "svg"), /<svg/);
    assert.match(await download(page, "slides"), /iteration space/i);

    await choose(page, "#view", "scalarised");
    await type(page, "real a(10)\na(2:10) = a(1:9)\n");
    await shows(page, "#facts .listing", "do ");
    assert.ok(await page.isHidden("#drawn"));
    await shoot(page, "scalarised");
  }));
