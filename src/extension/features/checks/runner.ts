// Runs checks through the gate, and notes the result of each one that anybody runs.
import { isAbsolute, relative } from 'node:path';
import type { Agent } from '../../core/agent';
import type { Action } from '../../core/feature';
import { type Asking, ownCall } from '../../core/gate/own-call';
import { isInside } from '../../core/paths';
import { clip } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';
import type { Catalog } from './catalog';
import { type Runnable, keyOf, kindOf } from './check';
import { failuresIn } from './failures';
import { type Ran, ran } from './ledger';
import { checksIn } from './recognize';
import { shellWord } from './shell-word';

const TIMEOUT_MS = 300_000;
/** Make succeeds like this when a folder has the name of the target, and Go when a filter fits no test. */
const DID_NOTHING = /^make: (?:.+ is up to date|Nothing to be done for .+)\.$|\[no (?:tests to run|test files)\]$/;

/** What an agent checks in another checkout says nothing of the lead's files. */
export const sharesWorkspace = ({ roots, conversation }: Agent): boolean => roots[0] === conversation.lead.roots[0];

export class Runner {
  readonly #catalog: Catalog;
  readonly #workingFolder: (agent: Agent) => string;
  /** By call, until the result is noted. */
  readonly #running = new Map<string, Runnable>();

  constructor(catalog: Catalog, workingFolder: (agent: Agent) => string) {
    this.#catalog = catalog;
    this.#workingFolder = workingFolder;
  }

  async run(check: Runnable, agent: Agent, signal: AbortSignal, asking: Asking = 'written'): Promise<void> {
    const { command, folder, timeoutMs: timeout = TIMEOUT_MS } = check;
    const way = relative(this.#workingFolder(agent), folder);
    // The subshell keeps the agent's own working folder as it is.
    const line = way ? `(cd ${shellWord(way)} && ${command})` : command;
    const outcome = ownCall(agent, { name: 'Bash', input: { command: line, timeout }, asking }, signal);
    const id =
      agent.conversation.log.branch(agent.id).entries.findLast((entry) => entry.type === 'call')?.call.id ?? '';
    this.#running.set(id, check);
    const { status, text, view } = await outcome;
    const isNoted = !this.#running.delete(id);
    signal.throwIfAborted();
    if (isNoted) return;
    const why = status === 'rejected' ? 'you rejected it' : status === 'denied' ? view?.detail : view?.summary;
    const summary = clip(agent.mask(why || text), 200);
    agent.record(
      { type: 'facts' },
      ran.with([{ command: agent.mask(command), folder, status: 'notRun', summary, failures: [] }]),
    );
  }

  /** Adds the checks that a command ran to its outcome. */
  async observe(outcome: Outcome, { call, effects: [effect] }: Action, agent: Agent): Promise<Outcome> {
    const { content, failed, view } = outcome;
    const exited = /^(?:exit \d|timed out)/.test(view?.summary ?? (view ? 'exit 0' : ''));
    if (call.name !== 'Bash' || effect?.kind !== 'exec' || Object(call.input).run_in_background || !exited)
      return outcome;
    if (!sharesWorkspace(agent)) return outcome;
    const own = this.#running.get(call.id);
    if (!own && effect.readOnly && !this.#catalog.armed) return outcome;
    const checks = own ? [own] : this.#recognize(effect.command, effect.cwd, agent);
    // Of a chain that failed, the exit code does not tell which part did.
    if (!checks.length || (failed && checks.length > 1) || typeof content !== 'string') return outcome;
    const result: Omit<Ran, keyof Runnable> = { status: 'passed', failures: [] };
    if (failed) {
      const failures = failuresIn(await wholeOutput(content, agent));
      Object.assign(result, { status: 'failed', summary: view?.summary, failures });
    } else if (content.split('\n').every((line) => DID_NOTHING.test(line)))
      Object.assign(result, { status: 'notRun', summary: 'it found nothing to do' });
    this.#running.delete(call.id);
    const facts = ran.with(checks.map(({ command, folder }) => ({ command: agent.mask(command), folder, ...result })));
    return { ...outcome, facts: { ...outcome.facts, ...facts } };
  }

  #recognize(line: string, cwd: string, agent: Agent): Runnable[] {
    const isChosen = (check: Runnable) =>
      this.#catalog.armed &&
      this.#catalog.covering([`${check.folder}/-`], agent).some((each) => keyOf(each) === keyOf(check));
    const whole = { command: line, folder: cwd };
    const checks = checksIn(line, cwd, (check) => kindOf(check.command) !== undefined || isChosen(check));
    const found = checks.length || !isChosen(whole) ? checks : [whole];
    return found.filter(({ folder }) => agent.roots.some((root) => isInside(folder, root)));
  }
}

/** Long output is cut for the model, and a failure that was cut must still be known. */
async function wholeOutput(content: string, agent: Agent): Promise<string> {
  const { files, store } = agent.conversation;
  const path = /^\[(?:Whole output|Start and end of the output): (.+)\]$/m.exec(content)?.[1];
  const isOurs = path && isAbsolute(path) && isInside(path, store.outputs);
  const file = isOurs ? await files.read(path).catch(() => null) : null;
  return agent.mask(file?.text ?? content);
}
