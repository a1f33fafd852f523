import { parseArgs } from 'node:util';
import type { History } from '../extension/adapters/store/history';
import type { ConversationListing } from '../protocol/history';
import { inert, print, progress } from './report';

const USAGE = 'Use: reins history [list | search WORDS | rename ID TITLE | export ID | delete ID] [--json]';

/** Returns the command to run, or throws on wrong usage. */
export function parseHistory(args: string[]): (history: History) => Promise<void> | void {
  const flag = { type: 'boolean' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { json: flag, help: { ...flag, short: 'h' } },
  });
  const [verb = 'list', ...words] = positionals;
  const [id = '', ...title] = words;

  function show(listings: (ConversationListing & { excerpt?: string })[]): void {
    if (values.json) return print(JSON.stringify(listings));
    if (!listings.length) progress('No conversations found in this folder.');
    for (const each of listings) {
      // Swedish writes local time in the ISO order.
      const time = new Date(each.updatedAt).toLocaleString('sv').slice(0, 16);
      print(inert(`${each.id}  ${time}  ${each.title}${each.excerpt ? `\n    ${each.excerpt}` : ''}`));
    }
  }

  if (values.help) return () => print(USAGE);
  if (verb === 'list' && !words.length) return (history) => show(history.list());
  if (verb === 'search' && words.length) return async (history) => show(await history.search(words.join(' ')));
  if (verb === 'rename' && title.length) return (history) => history.rename(id, title.join(' '));
  if (verb === 'delete' && words.length === 1) return (history) => history.delete(id);
  if (verb === 'export' && words.length === 1) {
    return (history) => print((process.stdout.isTTY ? inert : String)(history.markdown(id).trimEnd()));
  }
  throw new Error(USAGE);
}
