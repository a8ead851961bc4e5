// Plays the game that docs/tutorial.md has built in the present folder, in two tabs.
import assert from "node:assert/strict";
import {spawn} from "node:child_process";
import {setTimeout as sleep} from "node:timers/promises";
import {drawFewerFrames, launchBrowser, PATIENCE_MS} from "../support/browser.mjs";

// It ends with the page's namespace.
const game = spawn("npm", ["start"], {stdio: ["ignore", "pipe", "inherit"]});
const errors = [];
let log = "";
game.stdout.on("data", (text) => (log += text));

// Repeats the action, since a slow machine may drop a frame and a hero may die on the way.
async function until(condition, action) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let round = 0; !(await condition()); round++) {
    assert.deepEqual(errors, []);
    assert.ok(Date.now() < deadline && game.exitCode === null, `${log}\nNever so: ${condition}`);
    if (round % 10 === 0) await action?.();
    await sleep(30);
  }
}

async function openTab(browser) {
  const page = await browser.newPage({viewport: {width: 500, height: 400}});
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error));
  await page.addInitScript(drawFewerFrames);
  await page.goto("http://127.0.0.1:7480");
  // This resolves once the script has run to its end, and so has all its keys.
  await page.evaluate(() => import("/page.js").then(() => undefined));
  const read = async (pattern) => Number(pattern.exec(await page.textContent("p"))?.[1]);
  const tab = {
    read,
    x: () => read(/^connected, at (\d+)/),
    press: (key) => page.keyboard.press(key),
    async click(x, z) {
      const box = await page.locator("canvas").boundingBox();
      await page.mouse.click(box.x + (x / 160) * box.width, box.y + (z / 100) * box.height);
    },
  };
  await until(async () => (await tab.x()) > 0);
  return tab;
}

// A new hero faces south, down an open way.
async function playBlue(tab) {
  await until(async () => (await tab.read(/at \d+ (\d+)/)) > 60, () => tab.press("2"));
  await until(async () => (await tab.read(/at \d+ (\d+)/)) > 70, () => tab.press("1"));
  await until(async () => (await tab.read(/health (\d+)/)) < 30, () => tab.click(86, 50));
}

async function playRed(tab) {
  await tab.press("c");
  await until(() => /Caught player \d+1 /.test(log),
    async () => tab.click((await tab.x()) > 85 ? 65 : 100, 50));
  await tab.press("c");
  await until(async () => Math.abs((await tab.x()) - 88) <= 1, () => tab.click(88, 50));
}

const [browser] = await Promise.all([launchBrowser(), until(() => log.includes("Play at"))]);
const blue = await openTab(browser);
const red = await openTab(browser);
await Promise.all([playBlue(blue), playRed(red)]);
await red.press("r");
await until(() => log.includes("The new daemon has the room"));
await blue.press("l");
await until(async () => (await blue.read(/(\d+) walls/)) > 0, () => red.press("3"));
await until(async () => (await red.read(/(\d+) in view/)) > 10, () => red.press("4"));
await until(async () => (await blue.read(/ping (\d+)/)) >= 290);
await browser.close();
assert.deepEqual(errors, []);
process.exit();
