import type { Agent } from '../core/agent';
import { Composer } from '../features/composer';
import { admitMedia } from '../features/files/media';
import { quoteFile } from '../features/files/quote';
import { renderIfNotebook } from '../features/notebooks';
import type { Host } from '../host';
import type { Undo } from './undo';

export function composeComposer(host: Host, lead: Agent, undo: Undo): Composer {
  return new Composer(lead, {
    confirm: host.confirm,
    quote: (...args) => quoteFile(renderIfNotebook, ...args),
    media: admitMedia,
    async source(source, agent, signal) {
      if (source !== 'diff') return (await host.gather?.(source, (path) => agent.exposure(path) !== 'guarded')) ?? '';
      return (await Promise.all(agent.roots.map((root) => undo.workingDiff(root, signal)))).join('\n');
    },
  });
}
