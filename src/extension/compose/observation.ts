import type { Feature } from '../core/feature';
import type { SlashCommand } from '../core/slash';
import type { Host } from '../host';
import { telemetryFeature } from '../telemetry';
import type { Safety } from './safety';

/** What measures conversations. It loads nothing until it is used. */
export function composeObservation(host: Host, { settings }: Safety): Feature[] {
  let run: SlashCommand['run'] | undefined;
  const stats: SlashCommand = {
    name: 'stats',
    hint: '[days]',
    description: 'Show costs, outcomes and habits over all conversations',
    run: async (...args) => (run ??= (await import('./insights/stats-command.lazy')).statsCommand(host))(...args),
  };
  return [{ commands: () => [stats] }, telemetryFeature(host.dist, settings)];
}
