// Uses a replay page in Chromium as a person does: by its controls, its text and its pixels.
import assert from "node:assert/strict";
import fs from "node:fs";
import {pathToFileURL} from "node:url";
import {PATIENCE_MS} from "../support/browser.mjs";
import {BUILD, replayOf} from "./replays.mjs";

export const DESKTOP = {viewport: {width: 1280, height: 760}};
export const PHONE = {viewport: {width: 390, height: 720}, deviceScaleFactor: 2, isMobile: true,
  hasTouch: true};
const SCREENSHOTS = process.env.SCREENSHOTS ?? `${BUILD}/screenshots`;

// Runs in the page: keeps the text that was last painted on the map, and where.
function watchLabels() {
  const {clearRect, fillText} = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.clearRect = function(...box) {
    if (this.canvas.id === "map") window.paintedLabels = [];
    clearRect.apply(this, box);
  };
  CanvasRenderingContext2D.prototype.fillText = function(text, x, y) {
    const size = this.measureText(text);
    window.paintedLabels.push({text, left: x, right: x + size.width,
      top: y - size.actualBoundingBoxAscent, bottom: y + size.actualBoundingBoxDescent});
    fillText.call(this, text, x, y);
  };
}

// Runs in the page: the map's pixels of this colour, in CSS pixels.
function findPixels(colour) {
  const map = document.getElementById("map");
  // Chromium warns of reading one canvas often.
  const copy = new OffscreenCanvas(map.width, map.height).getContext("2d");
  copy.drawImage(map, 0, 0);
  const pixels = new Uint32Array(copy.getImageData(0, 0, map.width, map.height).data.buffer);
  const wanted = new Uint32Array(Uint8Array.of(colour >> 16, colour >> 8, colour, 255).buffer)[0];
  let [count, x, y] = [0, 0, 0];
  for (let i = 0; i < pixels.length; i++) {
    if (pixels[i] !== wanted) continue;
    count++;
    x += i % map.width;
    y += Math.floor(i / map.width);
  }
  return count ? {count, x: x / count / devicePixelRatio, y: y / count / devicePixelRatio} : null;
}

// Runs in the page.
function readPixel([x, y]) {
  const copy = new OffscreenCanvas(1, 1).getContext("2d");
  copy.drawImage(document.getElementById("map"), -Math.floor(x * devicePixelRatio),
    -Math.floor(y * devicePixelRatio));
  const [red, green, blue] = copy.getImageData(0, 0, 1, 1).data;
  return (red << 16) | (green << 8) | blue;
}

export class Reader {
  // Errors, warnings, and requests for anything but a page.
  faults = [];
  #visits = 0;

  static async create(browser, device) {
    const reader = new Reader();
    const context = await browser.newContext(device);
    context.setDefaultTimeout(PATIENCE_MS);
    await context.addInitScript(watchLabels);
    reader.page = (await context.newPage())
      .on("pageerror", (error) => reader.faults.push(error.stack))
      .on("console", (message) => reader.faults.push(message.text()))
      .on("request", (request) => {
        if (!request.isNavigationRequest()) reader.faults.push(`Fetched ${request.url()}`);
      });
    return reader;
  }

  // Always loads it afresh.
  async visit(address) {
    // With only its hash changed, the same page would go on.
    await this.page.goto(address.replace(/\.html[^#]*/, `.html?${++this.#visits}`));
    assert.deepEqual(this.faults, []);
    await this.settle();
  }

  open(scene, hash = "", options = []) {
    return this.visit(pathToFileURL(replayOf(scene, options).file) + hash);
  }

  // The page paints what has changed in its next frame.
  settle() {
    return this.page.evaluate(() =>
      new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }

  async click(selector) {
    await this.page.click(selector);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async select(selector, value) {
    await this.page.selectOption(selector, value);
    await this.settle();
  }

  async fill(selector, value) {
    await this.page.fill(selector, value);
    await this.settle();
  }

  seek(seconds) {
    return this.fill("#time", String(Math.round(seconds * 1000)));
  }

  text(selector) {
    return this.page.innerText(selector);
  }

  clock() {
    return this.page.inputValue("#clock");
  }

  async agentRows() {
    await this.click("#agents-tab");
    return this.page.$$eval("#agents tr", (rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  }

  // Of the picked agent, by their names.
  async agentFacts() {
    await this.click("#agents-tab");
    return Object.fromEntries(await this.page.$$eval("#agent-facts dt", (names) =>
      names.map((name) => [name.textContent, name.nextSibling.textContent])));
  }

  labels() {
    return this.page.evaluate(() => window.paintedLabels);
  }

  async labelTexts() {
    return (await this.labels()).map(({text}) => text);
  }

  // Their count and their middle, or null.
  painted(colour) {
    return this.page.evaluate(findPixels, colour);
  }

  // The address as "Copy link" would give it, which is never late.
  address() {
    return this.page.evaluate(() => {
      document.getElementById("copy").click();
      return location.href;
    });
  }

  async addressFields() {
    return Object.fromEntries(new URLSearchParams(new URL(await this.address()).hash.slice(1)));
  }

  // x, z and span, in metres. Not for a map that is fitted.
  async view() {
    return (await this.addressFields()).view.split(",").map(Number);
  }

  // The map's pixel for a place in metres.
  async pixelOf(x, z) {
    const [[centreX, centreZ, span], {width, height}] = [await this.view(), await this.mapBox()];
    const scale = Math.min(width, height) / span;
    return {x: width / 2 + (x - centreX) * scale, y: height / 2 - (z - centreZ) * scale};
  }

  async colourAt(x, z) {
    return this.page.evaluate(readPixel, Object.values(await this.pixelOf(x, z)));
  }

  mapBox() {
    return this.page.locator("#map").boundingBox();
  }

  async screenshot(name) {
    fs.mkdirSync(SCREENSHOTS, {recursive: true});
    await this.page.screenshot({path: `${SCREENSHOTS}/${name}.png`});
  }
}

export function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

export function assertLabelsApart(labels) {
  labels.forEach((a, i) => labels.slice(i + 1).forEach((b) => assert.ok(
    a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top,
    `"${a.text}" overprints "${b.text}"`)));
}
