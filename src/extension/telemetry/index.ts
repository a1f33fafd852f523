import type { Agent } from '../core/agent';
import { messageOf } from '../core/errors';
import type { Feature } from '../core/feature';
import { personalValues } from '../core/personal';
import type { Settings } from '../core/settings';
import { tracingVariables } from './settings';

/**
 * Looks at the settings when a conversation first does something. It reads the process's own variables, since those
 * of the editor's terminal can come from a workspace.
 */
export function telemetryFeature(dist: string, settings: Settings): Feature {
  let exporting: Promise<(() => Promise<void>) | void> | undefined;

  function begin(lead: Agent, stored: number): void {
    const variables = tracingVariables(process.env, settings.files());
    if (!variables) return;
    const tracing = { dist, variables, stored, prices: personalValues(settings, 'prices') };
    exporting = import('./telemetry.lazy').then(
      ({ exportSpans }) => exportSpans(lead, tracing),
      (error: unknown) => lead.notify({ level: 'warning', text: `Tracing cannot start. ${messageOf(error)}` }),
    );
  }

  return {
    opened(lead) {
      const { log } = lead.conversation;
      const stored = log.all.entries.length;
      const stopListening = log.listen({
        entry({ type }) {
          if (!['input', 'call', 'aside', 'answer'].includes(type)) return;
          stopListening();
          begin(lead, stored);
        },
      });
    },
    dispose: async () => (await exporting)?.(),
  };
}
