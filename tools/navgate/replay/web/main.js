// Starts the page. mk/replay.mk joins these modules into one script, with this one last, so no two
// may use the same name at their top level.
import {connectAddress} from "./address.js";
import {connectAgentList} from "./agent_list.js";
import {element, typedElement} from "./dom.js";
import {connectGestures} from "./gestures.js";
import {connectHeader} from "./header.js";
import {connectIncidentLists} from "./incident_list.js";
import {connectKeys} from "./keys.js";
import {connectLegend} from "./legend.js";
import {connectMapControls} from "./map_controls.js";
import {MapView} from "./map_view.js";
import {Match} from "./match.js";
import {Sight} from "./sight.js";
import {connectTabs, showTab} from "./tabs.js";
import {connectTransport} from "./transport.js";
import {Viewer} from "./viewer.js";
/** @import {PageData, Timeline} from "./data" */

function main() {
  /** @type {[PageData, Timeline]} */
  const [data, timeline] = JSON.parse(typedElement("data", HTMLScriptElement).text);
  element("data").remove();
  const match = new Match(data, timeline);
  const viewer = new Viewer(match, new Sight(match, timeline));
  connectHeader(viewer);
  connectTransport(viewer);
  connectMapControls(viewer);
  connectLegend(viewer);
  connectTabs(() => viewer.changed());
  connectIncidentLists(viewer);
  connectAgentList(viewer);
  connectGestures(viewer, new MapView(viewer), () => {
    showTab("agents");
    element("panels").scrollTop = 0;
  });
  connectKeys(viewer);
  connectAddress(viewer);
  viewer.refresh();
  element("loading").remove();
}

main();
