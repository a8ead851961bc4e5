// Runs BrowserWebSocket.jslib as Emscripten would link it, on a WebSocket that the test plays.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const vm = require("node:vm");

const sockets = [];
class WebSocket {
  static OPEN = 1;
  readyState = 0;
  sent = [];
  constructor(url) {
    if (!url.startsWith("wss:")) throw new Error("insecure");
    sockets.push(this);
  }
  send(bytes) { this.sent.push(bytes); }
  close() { this.readyState = 3; }
}

const HEAPU8 = new Uint8Array(64);
const library = {};
const page = vm.createContext({
  WebSocket, HEAPU8, UTF8ToString: String, console: { error() {} }, LibraryManager: { library }, mergeInto: Object.assign,
  autoAddDeps(source, name) { page[name.slice(1)] = source[name]; },
});
const sample = `${__dirname}/../Package/Samples~/Unity/BrowserWebSocket`;
vm.runInContext(fs.readFileSync(`${sample}.jslib`, "utf8"), page);
const { NavgateSocketOpen: open, NavgateSocketIsOpen: isOpen, NavgateSocketSend: send, NavgateSocketReceive: receive, NavgateSocketClose: close } = library;

const tests = {
  "C# imports just what it exports"() {
    const imports = [...fs.readFileSync(`${sample}.cs`, "utf8").matchAll(/extern \w+ (\w+)\((.*)\)/g)];
    const exported = Object.entries(library).filter(([name]) => !name.startsWith("$"));
    assert.deepEqual(imports.map((found) => [found[1], found[2].split(",").length]), exported.map(([name, call]) => [name, call.length]));
  },
  "it sends a copy, and only while open"() {
    const id = open("wss://play.invalid/"), socket = sockets.at(-1);
    HEAPU8.set([1, 2, 3, 4], 8);
    send(id, 8, 1, 2);
    assert.deepEqual([isOpen(id), socket.binaryType], [0, "arraybuffer"]);
    socket.readyState = WebSocket.OPEN;
    send(id, 8, 1, 2);
    HEAPU8.fill(0);
    assert.deepEqual([isOpen(id), socket.sent], [1, [Uint8Array.of(2, 3)]]);
    close(id);
    assert.equal(socket.readyState, 3);
  },
  "all that came is read before the end"() {
    const id = open("wss://play.invalid/"), socket = sockets.at(-1);
    assert.equal(receive(id, 8, 0, 2), 0);
    [[5, 6, 7], [], [8]].forEach((bytes) => socket.onmessage({ data: Uint8Array.from(bytes).buffer }));
    socket.onclose();
    assert.deepEqual([0, 2, 3, 4].map((offset) => receive(id, 8, offset, 2)), [2, 1, 1, -1]);
    assert.deepEqual(HEAPU8.slice(8, 12), Uint8Array.of(5, 6, 7, 8));
  },
  "text, a flood or a refusal to open ends it"() {
    assert.equal(receive(open("ws://play.invalid/"), 8, 0, 2), -1);
    for (const data of ["text", new ArrayBuffer(65 << 20)]) {
      const id = open("wss://play.invalid/");
      sockets.at(-1).onmessage({ data });
      assert.equal(receive(id, 8, 0, 2), -1);
    }
  },
};

for (const [name, test] of Object.entries(tests)) {
  test();
  console.log(`ok    The WebGL adapter: ${name}`);
}
console.log(`${Object.keys(tests).length} passed, 0 failed, 0 skipped`);
