// The lists of violations and of refusals. The chosen one opens into its explanation.
import {element, make, setFacts, setText} from "./dom.js";
import {explainRefusal, explainViolation} from "./explanations.js";
import {distance} from "./geometry.js";
import {showTab} from "./tabs.js";
import {LEAD_UP_MS} from "./viewer.js";
import {clockText, countText, metresText, pointText} from "./words.js";
/** @import {Incident, Viewer} from "./viewer.js" */

const INCIDENTS_AT_ONCE = 100;

/** @param {Viewer} viewer @param {Incident} incident */
function explain({match}, incident) {
  return "rule" in incident ? explainViolation(incident, match.mapAt(incident.time).rules) :
    explainRefusal(incident);
}

/** @param {Incident} incident @returns {string} Its second line in the list. */
function incidentSummary(incident) {
  const sender = "request" in incident ? "battle server" : `player ${incident.player}`;
  const gap = "rule" in incident && metresText(distance(incident.claimed, incident.expected));
  return [sender !== "player 0" && sender, incident.agent && `agent ${incident.agent}`,
    gap && `${gap} apart`].filter(Boolean).join(" · ");
}

/** @param {Incident} incident @returns {string[][]} */
function incidentFacts(incident) {
  if ("reason" in incident) {
    return [["Request", incident.request ?? "a move"], ["Reason", incident.reason],
      ["Detail", incident.detail]];
  }
  const {claimed, expected, rule} = incident;
  return [["Claimed", pointText(claimed)], ["Expected", pointText(expected)],
    ["Apart", `${metresText(distance(claimed, expected))} in a straight line`], ["Rule", rule]];
}

/** @param {Viewer} viewer @param {Incident} incident */
function makeExplanation(viewer, incident) {
  const facts = make("dl", "rule" in incident ? "positions" : "");
  setFacts(facts, incidentFacts(incident));
  const watch = make("button", "", `Play the ${LEAD_UP_MS / 1000} s before it`);
  watch.addEventListener("click", () => viewer.play(incident.time - LEAD_UP_MS, incident.time));
  const paragraphs = explain(viewer, incident).paragraphs.map((text) => make("p", "", text));
  return make("div", "explanation", ...paragraphs, facts, watch);
}

/** @param {Viewer} viewer @param {Incident} incident */
function makeItem(viewer, incident) {
  const button = make("button", "incident",
    make("time", "", clockText(incident.time)),
    make("b", "", explain(viewer, incident).title),
    make("small", "", incidentSummary(incident)));
  if ("rule" in incident && incident.recorded !== incident.replayed) {
    button.append(make("small", "refused",
      incident.replayed ? "Only in this replay" : "Recorded, but not in this replay"));
  }
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    const isOpen = viewer.incident === incident && viewer.time === incident.time;
    viewer.choose(isOpen ? null : incident);
  });
  return make("li", "", button);
}

/** One of the two lists. It makes elements only for as many as have been asked for. */
class IncidentList {
  /** @type {Map<Incident, HTMLElement>} */
  #items = new Map();
  /** @type {Incident[]} */
  #matching = [];
  #first = 0;
  #end = 0;
  #viewer;
  #name;
  #all;

  /** @param {Viewer} viewer @param {string} name @param {Incident[]} all @param {number} count */
  constructor(viewer, name, all, count) {
    this.#viewer = viewer;
    this.#name = name;
    this.#all = all;
    setText(element(`${name}-count`), countText(count));
    if (count > all.length) {
      setText(element(`${name}-cut`), `Only the first ${countText(all.length)} are in this page. ` +
        "Make one with --agent, --from or --to for the others.");
    }
    element(`${name}-earlier`).addEventListener("click", () =>
      this.#show(this.#first - INCIDENTS_AT_ONCE, this.#end));
    element(`${name}-later`).addEventListener("click", () =>
      this.#show(this.#first, this.#end + INCIDENTS_AT_ONCE));
    this.filter(0);
  }

  /** @param {number} first @param {number} end */
  #show(first, end) {
    this.#first = Math.max(first, 0);
    this.#end = Math.min(end, this.#matching.length);
    this.#items = new Map(this.#matching.slice(this.#first, this.#end).map((incident) =>
      [incident, this.#items.get(incident) ?? makeItem(this.#viewer, incident)]));
    element(this.#name).replaceChildren(...this.#items.values());
    element(`${this.#name}-earlier`).hidden = this.#first === 0;
    element(`${this.#name}-later`).hidden = this.#end === this.#matching.length;
    element(`${this.#name}-none`).hidden = this.#matching.length > 0;
  }

  /** @param {number} agentId 0: those of every agent. */
  filter(agentId) {
    this.#matching = this.#all.filter(({agent}) => !agentId || agent === agentId);
    this.#show(0, INCIDENTS_AT_ONCE);
  }

  /** @param {Incident | null} chosen Closes any other. */
  open(chosen) {
    for (const item of this.#items.values()) {
      item.querySelector(".explanation")?.remove();
      item.children[0].ariaExpanded = "false";
    }
    const index = chosen ? this.#matching.indexOf(chosen) : -1;
    if (!chosen || index < 0) return;
    if (!this.#items.has(chosen)) {
      this.#show(index - INCIDENTS_AT_ONCE / 2, index + INCIDENTS_AT_ONCE / 2);
    }
    const item = /** @type {HTMLElement} */ (this.#items.get(chosen));
    item.children[0].ariaExpanded = "true";
    item.append(makeExplanation(this.#viewer, chosen));
    item.scrollIntoView({block: item.offsetHeight > element("panels").clientHeight ?
      "start" : "nearest"});
  }
}

/** @param {Viewer} viewer */
export function connectIncidentLists(viewer) {
  const {violations, violationCount, refusals, refusalCount, summary} = viewer.match.data;
  const lists = [new IncidentList(viewer, "violations", violations, violationCount),
    new IncidentList(viewer, "refusals", refusals, refusalCount)];
  const counts = summary.unstored.map(({count, player}) => `${count} from player ${player}`);
  if (counts.length) {
    setText(element("unstored"),
      `Requests that changed nothing and were only counted: ${counts.join(", ")}.`);
  }
  showTab(violations.length ? "violations" : refusals.length ? "refusals" : "agents");

  const only = /** @type {HTMLInputElement} */ (element("only"));
  only.addEventListener("change", () => viewer.changed());
  /** @type {Incident | null} */
  let opened = null;
  let filteredBy = 0;
  viewer.listen(() => {
    const {agentId, incident} = viewer;
    element("only-label").hidden = !agentId;
    setText(element("only-name"), `Only those of agent ${agentId}`);
    const wanted = only.checked ? agentId : 0;
    if (wanted === filteredBy && incident === opened) return;
    if (incident && incident !== opened) showTab("rule" in incident ? "violations" : "refusals");
    for (const list of lists) {
      if (wanted !== filteredBy) list.filter(wanted);
      list.open(incident);
    }
    [opened, filteredBy] = [incident, wanted];
  });
}
