import type { Feature } from '../../core/feature';
import type { Roots } from '../../core/paths';
import { KnownSecrets } from './known';
import { MASK, maskShapes } from './masks';
import { secretsInCredentials, secretsInVariables } from './values';

export interface SecretsOptions {
  roots: Roots;
  credentials: () => string[];
  environment: () => Promise<NodeJS.ProcessEnv>;
  /** Empty for anything but a small regular file. */
  readText: (path: string) => string;
}

export interface Secrets {
  feature: Feature;
  /** Hides this file's secrets from now on. */
  learn: (path: string) => void;
  /** Hides the secrets in each set of variables that `source` ever gives. It is asked often, so it must be quick. */
  watch: (source: () => unknown[]) => void;
  /** Resolves once the secrets of the person's environment are hidden. */
  ready: () => Promise<void>;
}

const ADVICE = 'That text stands for a secret that you cannot see. Leave those lines as they are, or ask the user to.';

/** Hides secrets in all that comes in, and keeps the masks from going back out in their place. */
export function secretsFeature({ roots, credentials, environment, readText }: SecretsOptions): Secrets {
  const known = new KnownSecrets(readText);
  const surveyed = new Set<string>();
  let inherited: Promise<void> | undefined;
  let keys = '';
  const sources: (() => unknown[])[] = [];
  const seen = new WeakSet<object>();
  let looked = false;

  function survey(folders: readonly string[]): void {
    for (const root of folders) {
      if (!surveyed.has(root)) known.survey(root);
      surveyed.add(root);
    }
  }

  // A command waits for the same answer, so it cannot print a value first. If this fails, so does the command.
  const ready = () =>
    (inherited ??= environment().then(
      (variables) => known.add('person', secretsInVariables(variables)),
      () => (inherited = undefined),
    ));

  /** A search masks thousands of lines in one go, and one look does for all of those. */
  function lookAtSources(): void {
    if (looked) return;
    looked = true;
    queueMicrotask(() => (looked = false));
    for (const variables of sources.flatMap((source) => source())) {
      if (typeof variables !== 'object' || !variables || seen.has(variables)) continue;
      seen.add(variables);
      known.add('settings', secretsInVariables(variables));
    }
  }

  const feature: Feature = {
    mask(text) {
      survey(roots);
      lookAtSources();
      const current = credentials();
      if (current.join() !== keys) known.add('person', secretsInCredentials(current));
      keys = current.join();
      return maskShapes(known.mask(text));
    },
    beforeStep(agent) {
      survey(agent.roots);
      known.refresh();
      void ready();
    },
    // A skill's inline command, or the person's own, can come before any step.
    admitCall: (call) => (void ready(), call),
    afterRun(outcome, { effects }) {
      if (effects.some(({ kind }) => kind !== 'read')) known.refresh();
      return outcome;
    },
    // The person may add a file before their next message.
    beforeStop: () => surveyed.clear(),
    vet(before, after) {
      const count = (text: string | null, mask: string) => (text ?? '').split(mask).length;
      const added = [...new Set(after.match(MASK))].find((mask) => count(after, mask) > count(before, mask));
      if (added) throw new Error(`Nothing was written, because the file would contain ${added}. ${ADVICE}`);
    },
    judge({ call, effects }) {
      const [mask] = effects.flatMap((effect) => {
        if ((effect.kind !== 'exec' && effect.kind !== 'external') || effect.readOnly) return [];
        return (effect.kind === 'exec' ? effect.command : JSON.stringify(call.input)).match(MASK) ?? [];
      });
      return mask ? { verdict: 'deny', by: 'default', reason: `The call contains ${mask}. ${ADVICE}` } : undefined;
    },
  };
  return { feature, learn: (path) => known.learn(path), watch: (source) => void sources.push(source), ready };
}
