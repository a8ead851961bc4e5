import { find, setText } from './dom.js';

const NOTE_MILLISECONDS = 11_000;

export type Step = 'move' | 'dash' | 'blink' | 'wall' | 'brush' | 'pack' | 'enemy';

/** The list of things to try, and the note that says what has just happened. The steps' texts are in index.html. */
export class Guide {
  private readonly done = new Set<Step>();
  private noteTimer: number | undefined;

  constructor() {
    const toggle = find('#guide-toggle');
    toggle.addEventListener('click', () => {
      toggle.ariaExpanded = String(document.body.classList.toggle('guide-open'));
    });
  }

  /** Ticks a step off and explains it, the first time. */
  complete(step: Step): void {
    if (this.done.has(step)) return;
    this.done.add(step);
    const item = `#step-${step}`;
    find(item).classList.add('done');
    setText('#progress', `${this.done.size} of ${document.querySelectorAll('#steps li').length}`);
    this.say(find(`${item} .why`).dataset.title ?? '', find(`${item} .why`).textContent);
  }

  say(title: string, text: string, tone: 'plain' | 'alarm' = 'plain'): void {
    setText('#note-title', title);
    setText('#note-text', text);
    find('#note').className = `shown ${tone}`;
    clearTimeout(this.noteTimer);
    this.noteTimer = window.setTimeout(() => find('#note').classList.remove('shown'), NOTE_MILLISECONDS);
  }
}
