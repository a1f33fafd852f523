import type { Decision } from '../../../protocol/approvals';
import type { Feature } from '../../core/feature';
import { isInside } from '../../core/paths';
import type { Effect } from '../../core/tool';

export interface ToolLists {
  allowed: string[];
  disallowed: string[];
}

/** Reading the workspace is free. Edits ask unless the mode accepts them, and commands ask. */
export function permissionsFeature({ allowed, disallowed }: ToolLists): Feature {
  return {
    hides: (tool) => disallowed.includes(tool),
    judge({ call, effects }, { roots, choices, conversation }): Decision | undefined {
      if (disallowed.includes(call.name)) return { verdict: 'deny', by: 'rule', reason: `${call.name} is disallowed.` };
      if (allowed.includes(call.name)) return { verdict: 'allow', by: 'rule', reason: `${call.name} is allowed.` };
      const isFree = (effect: Effect) =>
        (effect.kind === 'read' &&
          [...roots, conversation.store.outputs].some((root) => isInside(effect.path, root))) ||
        (effect.kind === 'write' &&
          choices.mode === 'acceptEdits' &&
          roots.some((root) => isInside(effect.path, root)));
      return effects.every(isFree) ? { verdict: 'allow', by: 'mode', reason: 'It stays in the workspace.' } : undefined;
    },
  };
}
