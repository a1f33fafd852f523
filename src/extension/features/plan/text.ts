import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Token, Tokens } from 'marked';
import type { Todo } from '../../../protocol/entries';
import type { Roots } from '../../core/paths';
import { clip } from '../../core/text/clip';

const MAX_STEPS = 50;
const MAX_STEP_LENGTH = 200;

const isList = (token: Token): token is Tokens.List => token.type === 'list';

/** The numbered items, or failing those the bullets, the headings or the whole plan. */
export async function stepsOf(plan: string): Promise<Todo[]> {
  const { lexer } = await import('marked');
  const tokens = lexer(plan);
  const items = (ordered: boolean) =>
    tokens.flatMap((token) => (isList(token) && token.ordered === ordered ? token.items.map(({ text }) => text) : []));
  const headings = tokens.flatMap((token) => (token.type === 'heading' && token.depth > 1 ? String(token.text) : []));
  const steps = [
    items(true),
    headings.filter((text) => /^(step|phase)?\s*\d/i.test(text)),
    items(false),
    headings,
  ].find(({ length }) => length) ?? [plan];
  return steps.slice(0, MAX_STEPS).map((text) => ({
    content: clip((text.trim().split('\n', 1)[0] ?? '').replaceAll(/\*\*|`/g, ''), MAX_STEP_LENGTH),
    status: 'pending',
  }));
}

/** Files that a plan cites by line, and so claims to have read, though they do not exist. */
export function missingFiles(plan: string, roots: Roots): string[] {
  const cited = [...plan.matchAll(/`([\w.@-]+(?:\/[\w.@-]+)+\.\w+):\d[\d-]*`/g)].flatMap(([, path]) => path ?? []);
  return [...new Set(cited)].filter((path) => !roots.some((root) => existsSync(resolve(root, path))));
}
