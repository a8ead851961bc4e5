// Starts the machine's own Chromium, headless. $CHROMIUM names another.
import {execFileSync} from "node:child_process";
import {chromium} from "playwright-core";

// No test needs a name resolved, and Chromium would look up its maker's hosts.
const FLAGS = ["--disable-gpu", "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];

// A deadline for a loaded machine. Nothing should wait this long.
export const PATIENCE_MS = 120000;

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ||
    execFileSync("sh", ["-c", "command -v chromium"], {encoding: "utf8"}).trim();
  return chromium.launch({executablePath, args: FLAGS, timeout: PATIENCE_MS});
}

// For page.addInitScript. With no GPU, a game at 60 frames a second takes a whole core.
export function drawFewerFrames() {
  window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 60);
}
