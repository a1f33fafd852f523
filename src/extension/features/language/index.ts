import type { Action, Feature } from '../../core/feature';
import type { LanguageServices } from '../../core/language';
import { withNote } from '../../core/tool';
import { lspTool } from './lsp';
import { NewErrors } from './new-errors';

function pathsOf({ effects }: Action, kind: 'read' | 'write'): string[] {
  return effects.flatMap((effect) => (effect.kind === kind ? effect.path : []));
}

export function languageFeature(language: LanguageServices): Feature {
  const errors = new NewErrors(language);
  return {
    tools: [lspTool(language)],
    planned: (path) => errors.begin(path),
    beforeRun: (action) => (pathsOf(action, 'write').length ? errors.beforeWrite() : undefined),
    async afterRun(outcome, action, agent) {
      if (action.call.name === 'Read') for (const path of pathsOf(action, 'read')) language.warm(path);
      const written = pathsOf(action, 'write');
      const note = written.length ? await errors.after(written, agent) : undefined;
      return note ? withNote(outcome, note) : outcome;
    },
    beforeStep: () => errors.endStep(),
  };
}
