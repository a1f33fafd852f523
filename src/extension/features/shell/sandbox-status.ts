export interface SandboxState {
  on: boolean;
  detail: string;
}

/** The sandbox's true state, for a host to show. */
export class SandboxStatus {
  /** Null until a sandbox has been tried. */
  state: SandboxState | null = null;
  readonly #listeners = new Set<(state: SandboxState) => void>();

  set(state: SandboxState): void {
    if (this.state?.on === state.on && this.state.detail === state.detail) return;
    this.state = state;
    for (const listener of this.#listeners) listener(state);
  }

  onChange(listener: (state: SandboxState) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
