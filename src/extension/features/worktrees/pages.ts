import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Action, Page, PageItem } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Work, Worktrees } from '../../core/worktrees';
import { occupantOf } from './removal';

const MAX_LISTED = 500;

export const act = (label: string, verb: string, name = ''): Action => ({
  label,
  command: 'worktree',
  args: `${verb} ${name}`.trim(),
});

export function worktreesPage(worktrees: Worktrees, lead: Agent): Page {
  const items = worktrees.list().map(({ name, branch, folder }): PageItem => {
    const remove = act('Remove', 'remove', name);
    if (!existsSync(folder)) return { label: name, detail: 'Its folder is gone.', state: 'error', actions: [remove] };
    const occupant = occupantOf(worktrees, name, lead);
    const use = occupant && (occupant.parent ? 'An agent is at work in it' : 'This conversation works in it');
    const move = occupant === lead ? act('Leave', 'leave') : act('Enter', 'enter', name);
    return {
      label: name,
      detail: [use, `Branch ${branch}`].filter(Boolean).join(' · '),
      state: occupant?.running ? 'busy' : occupant ? 'ok' : 'off',
      actions: [act('Changes', 'show', name), act('Merge', 'merge', name), move, remove],
    };
  });
  return {
    title: 'Worktrees',
    actions: [{ ...act('New Worktree', 'enter'), ask: 'A name for the worktree' }],
    sections: [{ empty: 'This project has no worktrees.', items }],
  };
}

function detailOf(work: Work): string {
  switch (work.kind) {
    case 'text':
      return work.before === null ? 'new' : 'changed';
    case 'whole':
      return work.change;
    case 'conflict':
      return 'conflicts with the main checkout';
    case 'stuck':
      return 'has to be moved by hand';
  }
}

export async function workPage(worktrees: Worktrees, name: string): Promise<Page> {
  const { folder } = worktrees.named(name);
  const work = await worktrees.work(name);
  const conflicts = work.filter(({ kind }) => kind === 'conflict');
  const itemOf = (each: Work): PageItem => {
    const path = join(folder, each.file);
    const state = each.kind === 'conflict' || each.kind === 'stuck' ? 'warning' : undefined;
    return { label: each.file, detail: detailOf(each), state, file: existsSync(path) ? { path } : undefined };
  };
  const rest = work.filter(({ kind }) => kind !== 'conflict');
  const title = rest.length > MAX_LISTED ? `The first ${MAX_LISTED} of ${rest.length} files` : 'To bring back';
  return {
    title: `Worktree ${name}`,
    intro: folder,
    actions: [
      act('Merge', 'merge', name),
      ...(conflicts.length ? [act('Have the Agent Resolve', 'resolve', name)] : []),
    ],
    sections: [
      ...(conflicts.length ? [{ title: 'Conflicts', items: conflicts.map(itemOf) }] : []),
      { title, empty: 'Nothing.', items: rest.slice(0, MAX_LISTED).map(itemOf) },
    ],
  };
}
