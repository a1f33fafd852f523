// One line of `reins export`. docs/trajectories.md describes it. Fields may be added; any other change raises the version.
import type { Answer, Decision, Request } from '../../../protocol/approvals';
import type { EntryOf, ResultStatus } from '../../../protocol/entries';
import type { Evidence } from '../../../protocol/evidence';
import type { Message, ToolCall, ToolDefinition, Usage } from '../../../protocol/wire';
import type { Verdicts } from '../../core/gate/draft';

export const TRAJECTORY_VERSION = 1;

/** Entry ids put everything in a line in order. */
export interface Stamp {
  entry: number;
  agent: string;
  at: number;
}

/** One request and its reply. */
export interface Step extends Omit<Stamp, 'agent'> {
  model: string;
  stop: string;
  usage: Usage;
  usd: number | null;
  /** The request held the first `messages` messages, and of the last of those the first `blocks` blocks. */
  saw: { messages: number; blocks: number };
  /** The reply is that many blocks, which come next. */
  wrote: number;
  /** The server hid the text of that many tool results, from the first. */
  cleared?: number;
  /** The person went back to before it. */
  rewound?: true;
  /** An earlier line has it too, since one is a fork of the other. */
  copied?: true;
}

/** Requests of one agent, each of which extends the one before. */
export interface Context {
  agent: string;
  began: 'start' | 'compaction' | 'rewind';
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
  steps: Step[];
}

/** What the person made of a card. */
export interface Answered extends Stamp {
  calls: string[];
  request: Request;
  verdict: 'accepted' | 'rejected' | 'partial' | 'rewritten' | 'answered' | 'unanswered';
  /** For an edit, the verdict on each hunk that was decided. */
  hunks?: Verdicts;
  answers: Answer[];
}

/** What the person did with changes that were written already. */
export interface Reviewed extends Omit<Stamp, 'agent'> {
  action: 'keep' | 'undo' | 'restore';
  paths: string[];
  takenBack?: true;
}

export interface Called extends Stamp {
  id: string;
  name: string;
  verdict?: Pick<Decision, 'verdict' | 'by'>;
  status?: ResultStatus;
  /** Only for a call that no model made, since the others stand in the messages. */
  input?: ToolCall['input'];
}

export interface CheckRun extends Stamp {
  command: string;
  folder: string;
  status: 'passed' | 'failed' | 'notRun';
  summary?: string;
  failures: string[];
}

export interface Trajectory {
  version: number;
  conversation: string;
  roots: readonly string[];
  /** Records of the log that could not be read. */
  damaged: number;
  agents: { id: string; parent: string; role: string; task: string; calls: string[] }[];
  contexts: Context[];
  calls: Called[];
  decisions: Answered[];
  reviews: Reviewed[];
  checks: CheckRun[];
  turns: (Stamp & Pick<EntryOf<'end'>, 'outcome'> & { error?: string; files?: string[]; evidence?: Evidence })[];
  sideCalls: (Stamp & { purpose: string; model: string; usage: Usage; usd: number | null })[];
}
