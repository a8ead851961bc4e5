// The page has two connections: to the battle server for the game's rules, and to the daemon for all movement.
import { GameClient, webSocket } from 'navgate';
import type { Invitation, News } from '../messages.js';
import { KINDS } from '../rules.js';
import { element } from './dom.js';
import { Game } from './game.js';
import { showCurtain } from './hud.js';
import { withLag } from './lag.js';
import { LanesMesh } from './lanes-mesh.js';

const LAG_EACH_WAY_MILLISECONDS = 150;
const HIDDEN_FRAME_MILLISECONDS = 250;

const battleServer = new WebSocket(`ws://${location.host}/`);
let client: GameClient | undefined;
let game: Game | undefined;
let hasEnded = false;

function end(why: string): void {
  if (hasEnded) return;
  [game, hasEnded] = [undefined, true];
  client?.close();
  battleServer.close();
  showCurtain(why);
}

async function join({ address, ticket, mapVersion }: Invitation): Promise<void> {
  const lag = element('#lag', HTMLInputElement);
  const endpoint = withLag(webSocket(address), () => (lag.checked ? LAG_EACH_WAY_MILLISECONDS : 0));
  client = await GameClient.connect(endpoint, ticket, mapVersion, { snapDistance: KINDS.hero.speed });
  client.on('closed', ({ message }) => end(`${message} Reload to play again.`));
  const mesh = await LanesMesh.load(client.room);
  if (hasEnded) client.close();
  else game = new Game(client, mesh, (wish) => battleServer.send(JSON.stringify(wish)));
}

battleServer.addEventListener('message', ({ data }: MessageEvent<string>) => {
  const news = JSON.parse(data) as News;
  if (news.type === 'invitation') join(news).catch((error: unknown) => end(String(error)));
  else game?.hear(news);
});

battleServer.addEventListener('close', ({ reason }) => {
  end(reason || 'The battle server has stopped. Run make play, and open the address that it prints.');
});

function frame(): void {
  requestAnimationFrame(frame);
  game?.update();
  game?.draw();
}
frame();

// A hidden tab gets no frames, but must go on reading what the daemon sends.
setInterval(() => document.hidden && game?.update(), HIDDEN_FRAME_MILLISECONDS);
