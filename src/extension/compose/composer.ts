import type { Agent } from '../core/agent';
import { Composer } from '../features/composer';
import type { Host } from '../host';
import type { Undo } from './undo';

export function composeComposer(host: Host, lead: Agent, undo: Undo): Composer {
  return new Composer(lead, {
    confirm: host.confirm,
    media: () => Promise.reject(new Error('Images cannot be attached yet.')),
    async source(source, agent, signal) {
      if (source !== 'diff') return (await host.gather?.(source, (path) => agent.exposure(path) !== 'guarded')) ?? '';
      return (await Promise.all(agent.roots.map((root) => undo.workingDiff(root, signal)))).join('\n');
    },
  });
}
