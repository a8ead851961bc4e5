type Handler = (...values: never) => void;

/** Typed events. `Events` gives each name its handler's arguments. */
export class Emitter<Events extends { [Name in keyof Events]: unknown[] }> {
  // The lists are replaced, not changed, so a handler may add or remove handlers.
  private readonly handlers = new Map<keyof Events, readonly Handler[]>();

  /** Returns a function that removes the handler again. */
  on<Name extends keyof Events>(name: Name, handler: (...values: Events[Name]) => void): () => void {
    this.handlers.set(name, [...this.handlersOf(name), handler]);
    return () => {
      const others = this.handlersOf(name).filter((other) => other !== handler);
      this.handlers.set(name, others);
    };
  }

  /** @internal */
  emit<Name extends keyof Events>(name: Name, ...values: Events[Name]): void {
    for (const handler of this.handlersOf(name)) handler(...(values as never));
  }

  private handlersOf(name: keyof Events): readonly Handler[] {
    return this.handlers.get(name) ?? [];
  }
}
