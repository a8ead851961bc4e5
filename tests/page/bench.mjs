// Measures `navgate replay` and its page on a long match with 2,000 agents.
// Usage: node bench.mjs [MINUTES]
import {spawnSync} from "node:child_process";
import fs from "node:fs";
import {pathToFileURL} from "node:url";
import {launchBrowser} from "../support/browser.mjs";
import {DESKTOP} from "./reader.mjs";
import {BUILD, journalOf, scratchFile} from "./replays.mjs";

const FRAMES = 60;
const minutes = Number(process.argv[2] ?? 30);
const journal = journalOf("siege", minutes * 60);
const file = scratchFile("siege.html", "");
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

function timeReplay(...options) {
  const {stdout, stderr, status} = spawnSync("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$@"', "-",
    `${BUILD}/bin/navgate`, "replay", journal, ...options], {encoding: "utf8"});
  if (status !== 0) throw new Error(stderr);
  const [user, system] = stderr.split(" ").map(Number);
  return {seconds: (user + system).toFixed(1), moves: /^Moves +(\d+)/m.exec(stdout)[1]};
}

// Runs in the page. Each frame has the match `step` milliseconds later.
async function playFrames([frames, step]) {
  const slider = document.getElementById("time");
  for (let i = 0; i < frames; i++) {
    slider.valueAsNumber = (slider.valueAsNumber + step) % slider.max;
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
}

const [plain, drawn] = [timeReplay(), timeReplay("-o", file)];
console.log(`${minutes} minutes, ${plain.moves} moves`);
console.log(`Journal  ${megabytes(fs.statSync(journal).size)}`);
console.log(`Replay   ${plain.seconds} s of CPU; ${drawn.seconds} s with the page`);
console.log(`Page     ${megabytes(fs.statSync(file).size)}`);

const browser = await launchBrowser();
try {
  const page = await browser.newPage(DESKTOP);
  const system = await browser.newBrowserCDPSession();
  // Of all the browser's processes, which paint without a graphics card.
  const cpuSeconds = async () => (await system.send("SystemInfo.getProcessInfo")).processInfo
    .reduce((sum, {cpuTime}) => sum + cpuTime, 0);
  const measure = async (name, count, action) => {
    const before = await cpuSeconds();
    await action();
    console.log(`${name}  ${((await cpuSeconds() - before) * 1000 / count).toFixed(0)} ms of CPU`);
  };
  // The browser's own start is not the page's cost.
  await page.goto(pathToFileURL(scratchFile("empty.html", "<p>")).href);
  await page.screenshot();
  await measure("Opening", 1, () => page.goto(`${pathToFileURL(file)}#t=60`));
  // Until the script has been compiled.
  await page.evaluate(playFrames, [FRAMES, 16]);
  await measure("A frame of play", FRAMES, () => page.evaluate(playFrames, [FRAMES, 16]));
  await measure("A far seek", FRAMES, () => page.evaluate(playFrames, [FRAMES, 137000]));
} finally {
  await browser.close();
}
