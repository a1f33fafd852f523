import * as z from 'zod/mini';
import { describeResult, holdsNow } from '../../../protocol/evidence';
import type { Page, PageItem } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import { isByAgent, netChanges } from '../../core/net-changes';
import type { SlashCommand } from '../../core/slash';
import { changeRecords } from '../../core/snapshots';
import { firstWord } from '../../core/text/typed-words';
import type { Catalog } from './catalog';
import type { Check } from './check';
import { resultOf } from './evidence';
import type { Ledger } from './ledger';

interface Parts {
  catalog: Catalog;
  read: (agent: Agent) => Ledger;
  run: (checks: Check[], agent: Agent, signal: AbortSignal) => Promise<Ledger>;
}

const USAGE = 'Use /checks, or /checks with confirm, run, fix or off.';

function commandsIn(list: string): string[] {
  try {
    return z.parse(z.array(z.string()), JSON.parse(list));
  } catch {
    throw new Error(USAGE);
  }
}

export function checksCommand({ catalog, read, run }: Parts): SlashCommand {
  /** Those of the packages that the conversation has changed, or else of the roots. */
  function relevant(agent: Agent): Check[] {
    const changed = netChanges(agent.conversation.log.all.fold(changeRecords), isByAgent).map(({ path }) => path);
    const checks = catalog.covering(changed, agent);
    return checks.length ? checks : catalog.covering([...agent.roots], agent);
  }

  function page(agent: Agent): Page {
    const ledger = read(agent);
    const items = relevant(agent).map((check): PageItem => {
      const result = resultOf(check, ledger, agent);
      const waits = check.standing === 'found';
      const args = `${waits ? 'confirm' : 'forget'} ${JSON.stringify([check.command])}`;
      return {
        label: result.command,
        detail: `in ${result.folder}, ${waits ? 'not confirmed, ' : ''}${describeResult(result)}`,
        state: !holdsNow(result) ? 'off' : result.status === 'passed' ? 'ok' : 'error',
        actions: catalog.discovers ? [{ label: waits ? 'Confirm' : 'Forget', command: 'checks', args }] : [],
      };
    });
    return {
      title: 'Checks',
      intro: 'Confirmed checks run before the agent finishes, and their failures go back to it.',
      actions: [{ label: 'Run Now', command: 'checks', args: 'run' }],
      sections: [{ empty: 'None found. List them under "checks" in .reins/settings.json.', items }],
    };
  }

  async function runNow(agent: Agent, signal: AbortSignal): Promise<void> {
    const checks = relevant(agent).filter(({ standing }) => standing !== 'found');
    if (!checks.length) throw new Error('No check is confirmed. /checks shows those that Reins found.');
    const ledger = await run(checks, agent, signal);
    const results = checks.map((check) => resultOf(check, ledger, agent));
    const failed = results.some(({ status }) => status === 'failed');
    agent.notify({
      level: failed ? 'warning' : 'info',
      text: results.map((result) => `${result.command}: ${describeResult(result)}`).join('\n'),
      actions: failed ? [{ label: 'Fix', command: 'checks', args: 'fix' }] : [],
    });
  }

  return {
    name: 'checks',
    hint: '[confirm | run | fix | off]',
    description: 'Show, confirm or run the project’s tests, linter and type check',
    run(args, agent) {
      const [verb, list] = firstWord(args);
      if (!verb) return { page: () => page(agent) };
      if (verb === 'fix') {
        const ledger = read(agent);
        const failed = relevant(agent).filter((check) => ledger.latest(check)?.status === 'failed');
        if (!failed.length) throw new Error('No check has failed.');
        const named = failed.map((check) => resultOf(check, ledger, agent));
        return {
          prompt: `Fix the failing checks: ${named.map((each) => `\`${each.command}\` in ${each.folder}`).join(', ')}`,
        };
      }
      if (verb === 'off') {
        catalog.enable(false);
        return agent.notify({
          level: 'info',
          text: 'Reins runs no checks in this project. /checks confirm turns them on.',
        });
      }
      if (verb === 'confirm' || verb === 'forget') {
        const commands = list ? commandsIn(list) : [...new Set(relevant(agent).map(({ command }) => command))];
        if (!commands.length)
          throw new Error('Reins found no checks. List them under "checks" in .reins/settings.json.');
        catalog.decide(commands, verb === 'confirm');
        if (verb === 'forget') return undefined;
        agent.notify({ level: 'info', text: `Reins now runs ${commands.join(', ')} before the agent finishes.` });
      } else if (verb !== 'run') throw new Error(USAGE);
      if (verb === 'run' || (list && !agent.running)) agent.perform(runNow);
      return undefined;
    },
  };
}
