import type { PageItem } from '../../../protocol/pages';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';

export interface Check {
  label: string;
  /** Resolves to what it found. What it throws should say how to put that right. */
  run(): Promise<string> | string;
  /** Reins works without it. */
  optional?: boolean;
}

async function outcomeOf(check: Check): Promise<PageItem> {
  const { label, optional } = check;
  try {
    return { label, state: 'ok', detail: await check.run() };
  } catch (error) {
    return { label, state: optional ? 'warning' : 'error', detail: messageOf(error) };
  }
}

export function doctorFeature(checks: Check[]): Feature {
  return {
    commands: () => [
      {
        name: 'doctor',
        description: 'Check the key, the sandbox, git, ripgrep and the settings',
        async run(_, agent) {
          const outcomes = await Promise.all(checks.map(outcomeOf));
          const items = outcomes.map((item) => ({ ...item, detail: agent.mask(item.detail ?? '') }));
          const actions = [{ label: 'Check Again', command: 'doctor' }];
          return { page: () => ({ title: 'Doctor', actions, sections: [{ items }] }) };
        },
      },
    ],
  };
}
