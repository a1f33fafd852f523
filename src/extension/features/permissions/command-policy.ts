// What the shell and the sandbox are told.
import type { Agent } from '../../core/agent';
import type { CommandPolicy, Confinement } from '../../core/policy';
import { readLine } from './command/line';
import { readingOf } from './command/reading';
import type { Configuration } from './configuration';
import { confinementOf } from './confinement';
import { isExcluded, needsOfParts } from './judge/command';
import { filesNamedIn } from './judge/command-paths';
import type { Setting, Situation } from './judge/situation';
import { literal, pathTest } from './rules/globs';

export function commandPolicy(general: () => Setting, situationOf: (agent: Agent) => Situation): CommandPolicy {
  const known = new WeakMap<Configuration, { bypass: boolean; confinement: Confinement }>();
  const byContent = new Map<string, Confinement>();
  let home: string | undefined;
  const lineOf = (command: string, cwd: string) => readLine(command, cwd, (home ??= general().userHome));

  /** A new rule for commands changes nothing here, and must not cost a new sandbox. */
  function shared(confinement: Confinement): Confinement {
    const key = JSON.stringify(confinement);
    if (!byContent.has(key)) byContent.set(key, confinement);
    return byContent.get(key) ?? confinement;
  }

  function standing(situation: Situation): Confinement {
    const bypass = situation.mode === 'bypassPermissions';
    let last = known.get(situation.config);
    if (last?.bypass !== bypass) {
      last = { bypass, confinement: shared(confinementOf(situation, bypass)) };
      known.set(situation.config, last);
    }
    return last.confinement;
  }

  return {
    read: (command, cwd) => readingOf(lineOf(command, cwd)),
    excluded(command) {
      const setting = general();
      return setting.config.excluded.length > 0 && isExcluded(lineOf(command, setting.roots[0]), setting);
    },
    allowedByRule(command, cwd, agent) {
      const situation = situationOf(agent);
      const needs = needsOfParts(lineOf(command, cwd), situation);
      return situation.blanket !== undefined || needs.every(({ verdict }) => verdict === 'allow');
    },
    confinement(agent, approved) {
      const situation = situationOf(agent);
      const confinement = standing(situation);
      if (!approved) return confinement;
      const { territory, config } = situation;
      const asksToRead = config.restrictions.flatMap(({ verdict, target }) =>
        verdict === 'ask' && target.kind === 'path' && target.access === 'read' ? target.test : [],
      );
      const opened = filesNamedIn(lineOf(approved.command, approved.cwd))
        .map(({ path }) => path)
        .filter((path) => territory.isSecret(path) || asksToRead.some((test) => test(path)))
        .filter((path) => !pathTest(config.sandbox.readable)(path));
      const readable = [...confinement.readable, ...opened.map(literal)];
      return opened.length ? shared({ ...confinement, readable }) : confinement;
    },
  };
}
