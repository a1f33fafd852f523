import type { Effort, Entry } from '../../../protocol/entries';
import { textsIn } from '../../../protocol/wire';
import type { Scope } from '../../core/documents';
import { type Fold, defineFact } from '../../core/log';

/** What a skill brings along when it is loaded. */
export interface Use {
  name: string;
  folder?: string;
  /** Its file, if that has hooks. */
  hooks?: { path: string; scope: Scope };
  /** These four hold until the turn ends. */
  allow?: string[];
  deny?: string[];
  model?: string;
  effort?: Effort;
  /** The subagent that is to get its text. */
  fork?: string;
}

export const used = defineFact<Use>('skill');

interface Uses {
  /** The latest last, each with its text. */
  all: Map<string, Use & { text: string }>;
  inTurn: Use[];
}

function textIn(entry: Entry): string {
  const content = entry.type === 'input' ? entry.input.content : entry.type === 'result' ? entry.content : [];
  // Attachments come first, and may hold anything.
  return textsIn(content).findLast((text) => text.includes('</reins>\n<skill ')) ?? '';
}

export const uses: Fold<Uses> = {
  initial: () => ({ all: new Map(), inTurn: [] }),
  reduce(state: Uses, entry: Entry) {
    const use = used.of(entry);
    if (entry.type === 'end' || entry.type === 'rewind') state.inTurn = [];
    if (!use || use.fork) return state;
    state.all.delete(use.name);
    state.all.set(use.name, { ...use, text: textIn(entry) });
    state.inTurn = [...state.inTurn, use];
    return state;
  },
};
