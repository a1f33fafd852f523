import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import type { Roots } from '../../core/paths';
import system from './system.md';

const rootsFact = defineFact<readonly string[]>('roots');

const toldRoots: Fold<readonly string[]> = {
  initial: () => [],
  reduce: (roots, entry) => (entry.type === 'start' ? entry.roots : (rootsFact.of(entry) ?? roots)),
};

function workspace([first, ...others]: Roots): string {
  return [`Workspace: ${first} (relative paths start here)`, ...others.map((root) => `Also open: ${root}`)].join('\n');
}

export function promptFeature(): Feature {
  return {
    prompt: ({ roots }) =>
      `${system}\n${workspace(roots)}\nPlatform: ${process.platform}. Date: ${new Date().toISOString().slice(0, 10)}.`,
    beforeStep(agent) {
      if (agent.fold(toldRoots).join() === agent.roots.join()) return;
      agent.tell(`The open folders have changed.\n${workspace(agent.roots)}`, { facts: rootsFact.with(agent.roots) });
    },
  };
}
