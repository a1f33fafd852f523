import type { Mode } from '../../protocol/approvals';
import type { Choices, Effort } from '../../protocol/entries';
import type { Scope } from './documents';
import { type Effect, onlyReads } from './tool';

/** What kind of agent a child is. It is logged with the child, so a resumed one keeps the role that it began with. */
export interface Role {
  name: string;
  description: string;
  /** It takes the place of the default system prompt. */
  prompt: string;
  /** Of an agent file. Without one, the role is built in. */
  scope?: Scope;
  path?: string;
  /** The tools that it may use. Without the list, all that its parent may. */
  tools?: string[];
  disallowedTools?: string[];
  /** `small` is the small model beside its parent's. */
  model?: string;
  effort?: Effort;
  mode?: Mode;
  /** It may read and run what only reads, and nothing else. */
  readOnly?: boolean;
  maxTurns?: number;
  background?: boolean;
  skills?: string[];
  /** As the agent file has them. */
  hooks?: unknown;
  memory?: 'user' | 'project' | 'local';
  coordinator?: boolean;
  isolation?: 'worktree';
}

/** Whether these effects are open to an agent that may change nothing. */
export function looksOnly(effects: Effect[]): boolean {
  return effects.every(
    (effect) => onlyReads(effect) || effect.kind === 'fetch' || (effect.kind === 'external' && effect.readOnly),
  );
}

/** From the mode that allows least without the person to the one that allows most. */
const BY_FREEDOM: Mode[] = ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions'];

/** A role may choose a stricter mode than its parent's, and never a freer one. */
export function choicesUnder(parent: Choices, role: Role, smallModel: (model: string) => string): Choices {
  const { mode = parent.mode, model = parent.model, effort = parent.effort } = role;
  return {
    mode: BY_FREEDOM.indexOf(mode) < BY_FREEDOM.indexOf(parent.mode) ? mode : parent.mode,
    model: model === 'small' ? smallModel(parent.model) : model,
    effort,
  };
}
