// The match's name and notices, the link to this view, and the help.
import {writeAddress} from "./address.js";
import {element, onClick, setText, typedElement} from "./dom.js";
import {countText} from "./words.js";
/** @import {PageData} from "./data" */
/** @import {Viewer} from "./viewer.js" */

const COPIED_NOTE_MS = 2500;

/** @param {PageData} data */
function noticeText({summary, restored}) {
  return [
    restored && "This room was restored. Times count from the snapshot that it begins at.",
    summary.cut_short && `The journal is cut short: ${summary.cut_short}.`,
    summary.other_config && "Replayed with another config.",
    summary.change_count && `Verdicts unlike those recorded: ${countText(summary.change_count)}.`,
  ].filter(Boolean).join(" ");
}

/** @param {Viewer} viewer */
async function copyLink(viewer) {
  const address = writeAddress(viewer);
  try {
    await navigator.clipboard.writeText(address);
    setText(element("copy"), "Copied");
  } catch {
    setText(element("copy"), "Use the address bar");
  }
  setTimeout(() => setText(element("copy"), "Copy link"), COPIED_NOTE_MS);
}

/** @param {Viewer} viewer */
export function connectHeader(viewer) {
  const {data} = viewer.match;
  const {room, map, move_count: moves} = data.summary;
  const start = new Date(data.unixTime).toJSON()?.replace("T", " ").slice(0, 19);
  document.title = `${room} - navgate replay`;
  setText(element("room"), room);
  setText(element("about"), `Map ${map} · ${start ?? "?"} UTC · ${countText(moves)} moves`);
  setText(element("notice"), noticeText(data));
  const help = typedElement("help", HTMLDialogElement);
  onClick("copy", () => copyLink(viewer));
  onClick("open-help", () => help.showModal());
  onClick("close-help", () => help.close());
}
