import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Agent } from '../../core/agent';
import { unlessStopped } from '../../core/errors';
import type { Action, Feature } from '../../core/feature';
import type { LanguageServices } from '../../core/language';
import { withNote } from '../../core/tool';
import { transcript } from '../../core/transcript';
import { lspTool } from './lsp';
import { NewErrors } from './new-errors';

function pathsOf({ effects }: Action, kind: 'read' | 'write'): string[] {
  return effects.flatMap((effect) => (effect.kind === kind ? effect.path : []));
}

function isEdit({ name, input }: Action['call'], agent: Agent): boolean {
  return agent.tools.get(name)?.edits?.(input) === true;
}

/** The errors of a reply's edits are reported once, with the last to finish, since one edit often mends another's. */
export function languageFeature(language: LanguageServices): Feature {
  const errors = new NewErrors(language);
  const finished = new WeakSet<Action['call']>();
  return {
    tools: [lspTool(language)],
    planned: (path) => errors.planned(path),
    async beforeRun(action) {
      for (const path of pathsOf(action, 'write')) await errors.beforeWrite(path);
    },
    async afterRun(outcome, action, agent) {
      const { call } = action;
      if (call.name === 'Read' && !outcome.failed) for (const path of pathsOf(action, 'read')) language.warm(path);
      if (!isEdit(call, agent)) return outcome;
      for (const path of pathsOf(action, 'write')) errors.wrote(path, agent);
      finished.add(call);
      // Earlier calls on the same file get their results without coming by here.
      await nextTurn();
      const open = [...agent.fold(transcript).open.values()];
      const note = open.every((each) => finished.has(each) || !isEdit(each, agent)) && (await errors.report(agent));
      return note ? withNote(outcome, note) : outcome;
    },
    // When the last edit failed or was rejected, the report is still owed.
    async beforeStep(agent, signal) {
      const note = await unlessStopped(
        errors.report(agent).catch(() => undefined),
        signal,
      );
      if (note) agent.tell(note);
      language.release();
    },
  };
}
