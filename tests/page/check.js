// Plays the scripted match's page in Chromium.
// Usage: node check.js NAVGATE RECORD_FIXTURE SCREENSHOT_FOLDER
"use strict";

const assert = require("assert").strict;
const {execFileSync} = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const {pathToFileURL} = require("url");
const {openBrowser} = require("./browser");

const [navgate, recorder, screenshots] = process.argv.slice(2);
const fixtures = path.join(__dirname, "../fixtures/journal");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "navgate-page-"));
const journal = path.join(scratch, "markup.journal");
const ROOM = "../</script><img src=x onerror=\"hacked=1\">&amp;";
const PROFILE = "<b id=\"hacked\">ogre</b><!--<script>";
let browser;

async function open(name, {options = [], width = 1280, source = journal, hash = ""} = {}) {
  const file = path.join(scratch, `${name}.html`);
  execFileSync(navgate, ["replay", source, "-o", file,
    "--map", path.join(fixtures, "yard.json"), ...options]);
  const url = pathToFileURL(file).href + hash;
  await browser.call("Emulation.setDeviceMetricsOverride",
    {width, height: 760, deviceScaleFactor: 1, mobile: false});
  await browser.call("Page.navigate", {url});
  await browser.until((wanted) => location.href === wanted && document.readyState === "complete",
    url);
}

async function screenshot(name) {
  const {data} = await browser.call("Page.captureScreenshot");
  fs.writeFileSync(path.join(screenshots, `${name}.png`), data, "base64");
}

const text = (selector) =>
  browser.evaluate((wanted) => document.querySelector(wanted).textContent, selector);
const click = (selector) =>
  browser.evaluate((wanted) => document.querySelector(wanted).click(), selector);
const agentRows = () => browser.evaluate(() => [...document.querySelectorAll("#agents tr")]
  .map((row) => [...row.cells].map((cell) => cell.textContent)));
const slide = (id, value) => browser.evaluate((wanted, to) =>
  Object.assign(document.getElementById(wanted), {value: to}).dispatchEvent(new Event("input")),
id, value);

// The mean X of the canvas's pixels of exactly this colour, or null if it has none.
const paintedAt = (colour) => browser.evaluate((wanted) => {
  const map = document.getElementById("map");
  // Chromium warns of reading one canvas often.
  const copy = Object.assign(document.createElement("canvas"),
    {width: map.width, height: map.height}).getContext("2d");
  copy.drawImage(map, 0, 0);
  const {data} = copy.getImageData(0, 0, map.width, map.height);
  const xs = [];
  for (let i = 0; i < data.length; i += 4) {
    const rgb = (data[i] << 16) | (data[i + 1] << 8) | data[i + 2];
    if (rgb === wanted && data[i + 3] === 255) xs.push((i / 4) % map.width);
  }
  return xs.length ? xs.reduce((sum, x) => sum + x) / xs.length : null;
}, colour);
const [PLAYER, CLAIMED, EXPECTED, CLOSED] = [0x5cb8ff, 0xff6b6b, 0x6fe3a0, 0xe0a030];
const [DECK, OBSTACLE] = [0x5c6e84, 0xb5694f];

const checks = {
  async "markup in names stays text"() {
    await open("match");
    assert.equal(await text("h1"), ROOM);
    assert.deepEqual((await agentRows())[2], ["3", "server", PROFILE, "5.00, 3.00, 16.00"]);
    assert.ok(await browser.evaluate(() => !("hacked" in window) && !document.images.length));
    await screenshot("start");
  },

  async "the slider moves the agents"() {
    const before = await paintedAt(PLAYER);
    await slide("time", 1900);
    assert.equal((await agentRows())[0][3], "6.50, 0.00, 10.00");
    assert.ok(await paintedAt(PLAYER) > before + 20);
    await slide("time", 12000);
    assert.deepEqual((await agentRows()).map((row) => row[0]), ["1", "2"]);
  },

  async "a violation shows its claimed and expected positions"() {
    await slide("time", 0);
    assert.equal(await paintedAt(CLAIMED), null);
    await click("#violations button");
    assert.match(await text("#clock"), /^0:02\.000/);
    assert.match(await text("#violations li"),
      /claimed 12.00, 0.00, 3.00expected 4.00, 0.00, 3.00/);
    assert.ok(await paintedAt(CLAIMED) > await paintedAt(EXPECTED) + 100);
    await screenshot("violation");
  },

  async "a door shows while it is closed"() {
    assert.equal(await paintedAt(CLOSED), null);
    await slide("time", 5600);
    assert.match(await text("#doors"), /gate/);
    assert.notEqual(await paintedAt(CLOSED), null);
    await screenshot("door");
  },

  async "it plays to the end and stops"() {
    await slide("time", 11500);
    await click("#play");
    await browser.until(() => document.getElementById("clock").textContent.startsWith("0:12.000"));
    assert.equal(await text("#play"), "Play");
  },

  async "a part of the match starts with everyone in place, on a narrow screen too"() {
    await open("part", {options: ["--from", "4", "--to", "6"], width: 420});
    assert.equal((await agentRows())[0][3], "17.00, 0.00, 10.00");
    assert.equal(await text("#violations-title"), "Violations (1)");
    assert.ok(await browser.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await screenshot("narrow");
  },

  async "another config's violations are told apart"() {
    const config = path.join(scratch, "strict.json");
    fs.writeFileSync(config, JSON.stringify({maps: {yard: "unused"}, movement: {lag_credit_ms: 100},
      profiles: {default: {}, [PROFILE]: {}}}));
    await open("strict", {options: ["--config", config]});
    assert.match(await text("#notice"), /another config/);
    assert.match(await text("#violations li"), /Only in this replay/);
  },

  async "an address opens the kept journal at its moment"() {
    await open("kept", {source: path.join(fixtures, "match.journal"), hash: "#t=5.6"});
    assert.match(await text("#clock"), /^0:05\.600/);
    await screenshot("replay");
  },

  async "a gliding part is drawn on its way, with its rider"() {
    const source = path.join(scratch, "voyage.journal");
    execFileSync(recorder, ["voyage", source]);
    await open("voyage", {source, hash: "#t=1.1"});
    const before = await paintedAt(DECK);
    await slide("time", 3000);
    assert.equal((await agentRows())[0][3], "28.41, 0.00, 6.59");
    assert.ok(await paintedAt(DECK) < before - 50);
    await screenshot("voyage");
    await slide("time", 5900);
    assert.equal((await agentRows())[0][3], "25.00, 0.00, 6.00");
    assert.equal(await paintedAt(DECK), null);
  },

  async "an obstacle is drawn on its part, until its lifetime ends"() {
    for (const time of [1100, 3000, 4900]) {
      await slide("time", time);
      assert.ok(Math.abs(await paintedAt(OBSTACLE) - await paintedAt(DECK)) < 5);
    }
    const arriving = await paintedAt(OBSTACLE);
    await slide("time", 5400);
    assert.ok(Math.abs(await paintedAt(OBSTACLE) - arriving) < 100);
    await slide("time", 5600);
    assert.equal(await paintedAt(OBSTACLE), null);
  },

  async "requests that were only counted are shown"() {
    const counted = /only counted: (\d+) from player 1\.$/.exec(await text("#unstored"))[1];
    const listed = /\d+/.exec(await text("#refusals-title"))[0];
    assert.equal(Number(counted) + Number(listed), 1000);
  },

  async "nothing is fetched and nothing goes wrong"() {
    const named = (method) => browser.events.filter((event) => event.method === method);
    assert.deepEqual(named("Network.requestWillBeSent").map(({params}) =>
      path.basename(params.request.url)),
    ["match.html", "part.html", "strict.html", "kept.html", "voyage.html"]);
    assert.deepEqual([...named("Runtime.exceptionThrown"), ...named("Log.entryAdded")], []);
  },
};

async function main() {
  fs.mkdirSync(screenshots, {recursive: true});
  execFileSync(recorder, ["markup", journal]);
  browser = await openBrowser(path.join(scratch, "profile"));
  try {
    for (const [name, check] of Object.entries(checks)) {
      await check();
      console.log(`ok    ${name}`);
    }
  } finally {
    await browser.close();
    fs.rmSync(scratch, {recursive: true, maxRetries: 10});
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
