import type { PanelState } from '../../../protocol/panel';
import { report } from '../report';
import type { OpenSession } from '../sessions';

type Readings = Pick<PanelState, 'meter' | 'commands'> & {
  /** The chosen model's name, which may be an alias, and what it stands for. */
  model?: { name: string; id: string };
};

/** The parts of a panel's state that take a wait to find out, as they were last known. */
export class Gauges {
  readonly #readings = new WeakMap<OpenSession, Readings>();
  readonly #metering = new WeakSet<OpenSession>();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  of(session: OpenSession | undefined): Readings {
    return (session && this.#readings.get(session)) ?? { meter: null, commands: [] };
  }

  readMeter(session: OpenSession): void {
    if (this.#metering.has(session)) return;
    this.#metering.add(session);
    const { model, lead } = session.conversation;
    const { choices } = lead;
    Promise.all([session.endurance.meter(), model.traits(choices.model)])
      .then(([meter, { id }]) => this.#set(session, { meter, model: { name: choices.model, id } }))
      // Without a connection there is no window to measure against.
      .catch(() => undefined)
      .finally(() => this.#metering.delete(session));
  }

  readCommands(session: OpenSession): void {
    session.composer.commands().then((all) => {
      const offered = all.filter(({ hidden }) => !hidden);
      this.#set(session, { commands: offered.map(({ name, hint, description }) => ({ name, hint, description })) });
    }, report);
  }

  #set(session: OpenSession, readings: Partial<Readings>): void {
    this.#readings.set(session, { ...this.of(session), ...readings });
    this.#changed();
  }
}
