// The picked agent's details, and the list of agents with its search.
import {element, make, setFacts, setText, typedElement} from "./dom.js";
import {agentInks} from "./palette.js";
import {
  CONDITION_NAMES, correctionsText, countText, doingText, metresText, ownerText, pointText,
  teamsText,
} from "./words.js";
/** @import {Agent} from "./match.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Viewer} from "./viewer.js" */

const AGENT_ROW_LIMIT = 50;
// With more players than this, asking each what it sees would slow the page.
const WITNESS_LIMIT = 64;

/** @param {Viewer} viewer @param {Agent} agent */
function witnessesText({match, sight, time}, {id}) {
  if (sight.rules.teamVision) return teamsText(sight.teamsThatSee(id, time), "no team");
  if (match.players.size > WITNESS_LIMIT) return "";
  const ids = [...match.players.keys()].filter((each) => sight.agentsKnownTo(each, time).has(id));
  return ids.length ? `player${ids.length > 1 ? "s" : ""} ${ids.join(", ")}` : "no player";
}

/** @param {Viewer} viewer @param {Scene} scene @param {Agent} agent @returns {string[][]} */
function agentFacts(viewer, {match, time, terrain, carriers}, agent) {
  const {facts, teams, condition, position, floor, move} = agent;
  const isAway = facts.owner && !match.players.get(facts.owner)?.at(time)?.connected;
  return [
    ["Owner", ownerText(facts) + (isAway ? ", not connected" : "")],
    ["Team", teamsText(teams, "neutral")],
    ["Profile", facts.profile],
    ["Position", pointText(position) + (terrain.floors.length > 1 ? `, floor ${floor + 1}` : "")],
    ["Doing", doingText(agent, time) + (carriers.has(move.frame) ? "; on a gliding part" : "")],
    ["Last move", correctionsText(agent)],
    ["Condition", CONDITION_NAMES[condition]],
    ["Body", facts.radius ? `${metresText(facts.radius)} in radius` : ""],
    ["Seen by", witnessesText(viewer, agent)],
    ["Hidden from", teamsText(facts.hiddenFrom ?? 0, "")],
  ];
}

/** @param {Agent[]} agents @param {string} search @returns {Agent[]} Players' agents first. */
function agentsMatching(agents, search) {
  const wanted = search.trim().toLowerCase();
  const [, kind, digits] = /^(agent|player|team)? *(\d+)$/.exec(wanted) ?? [];
  const number = Number(digits);
  const matching = agents.filter(({id, facts, teams}) => {
    if (kind === "team") return number < 32 && teams >>> number & 1;
    if (kind === "player") return facts.owner === number;
    if (digits) return id === number || (!kind && facts.owner === number);
    return !wanted || `${ownerText(facts)} ${facts.profile}`.toLowerCase().includes(wanted);
  });
  return matching.sort((a, b) => Number(!a.facts.owner) - Number(!b.facts.owner));
}

/** @param {Viewer} viewer */
function makeRow(viewer) {
  const swatch = make("i", "");
  const name = make("span", "");
  const cells = [make("td", ""), make("td", ""), make("td", "")];
  const row = make("tr", "", make("td", "", make("button", "", swatch, name)), ...cells);
  row.addEventListener("click", () => viewer.reveal(Number(name.textContent)));
  return {row, swatch, texts: [name, ...cells]};
}

/** @param {Viewer} viewer */
export function connectAgentList(viewer) {
  const search = typedElement("search", HTMLInputElement);
  const inkOf = agentInks(viewer.match);
  // The rows stay, so that one can be clicked while the match plays.
  const rows = Array.from({length: AGENT_ROW_LIMIT}, () => makeRow(viewer));
  const body = element("agents");
  search.addEventListener("input", () => viewer.changed());
  viewer.listen((scene) => {
    const {agents, picked, seen} = scene;
    setText(element("agents-count"), countText(agents.length));
    if (element("agents-panel").hidden) return;
    element("agent").hidden = !picked;
    if (picked) {
      setText(element("agent-name"), `Agent ${picked.id}`);
      setFacts(element("agent-facts"), agentFacts(viewer, scene, picked));
    }
    const matching = agentsMatching(agents, search.value);
    const listed = matching.slice(0, AGENT_ROW_LIMIT);
    if (body.children.length !== listed.length) {
      body.replaceChildren(...listed.map((_, i) => rows[i].row));
    }
    listed.forEach((agent, i) => {
      const {id, facts, teams, condition, position} = agent;
      const {row, swatch, texts} = rows[i];
      const notes = [CONDITION_NAMES[condition], seen && !seen.has(id) && "unseen"];
      [String(id), ownerText(facts), [facts.profile, ...notes].filter(Boolean).join(", "),
        pointText(position)].forEach((text, column) => setText(texts[column], text));
      swatch.className = facts.owner ? "dot" : "diamond";
      swatch.style.color = inkOf(teams, facts.owner);
      row.classList.toggle("chosen", agent === picked);
    });
    const rest = matching.length - listed.length;
    setText(element("agents-rest"), rest ? `And ${countText(rest)} more. Search to find them.` :
      listed.length ? "" : "None.");
  });
}
