import { createHash } from 'node:crypto';
import type { Action, Page, PageItem, PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Catalog, ServerEntry, ServerStatus } from '../../core/mcp';
import { count } from '../../core/text/clip';
import type { Active, Member, Roster, Skip } from './roster';

const SKIPS: Record<Skip, [PageItem['state'], string]> = {
  broken: ['error', ''],
  untrusted: ['off', 'This folder is not trusted.'],
  changed: ['warning', 'It is new or has changed since you trusted this folder.'],
  disabled: ['off', 'Disabled.'],
  replaced: ['off', 'Another server of this name comes first.'],
  denied: ['off', 'A deny rule covers it.'],
};

const STATES: Record<ServerStatus['state'], [PageItem['state'], string]> = {
  idle: [undefined, 'Starts when it is needed.'],
  starting: ['busy', 'Starting.'],
  connected: ['ok', 'Connected.'],
  signingIn: ['busy', 'Waiting for you to sign in, in your browser.'],
  needsSignIn: ['warning', ''],
  needsInput: ['warning', ''],
  failed: ['error', ''],
};

export const action = (label: string, verb: string, name = ''): Action => ({
  label,
  command: 'mcp',
  args: `${verb} ${name}`.trim(),
});

/** Ties a Trust button to the definition that was on show beside it. */
export const fingerprint = ({ name, path, written }: ServerEntry) =>
  createHash('sha256')
    .update(JSON.stringify([name, path, written]))
    .digest('hex')
    .slice(0, 16);

function counted(catalog: Catalog | undefined): string {
  const counts = Object.entries({ tool: catalog?.tools, prompt: catalog?.prompts, resource: catalog?.resources })
    .flatMap(([noun, list]) => (list?.length ? count(list.length, noun) : []))
    .join(', ');
  return counts && `${counts}.`;
}

function actionsOf({ entry: { name }, server }: Active): Action[] {
  const { state } = server.status;
  return [
    state === 'needsSignIn'
      ? action('Sign in', 'login', name)
      : action(state === 'idle' || state === 'needsInput' ? 'Connect' : 'Reconnect', 'reconnect', name),
    ...(server.signedIn ? [action('Sign out', 'logout', name)] : []),
    action('Disable', 'disable', name),
  ];
}

function itemOf({ entry, prefix, skip, server }: Member, agent: Agent): PageItem {
  const [state, words] = server ? STATES[server.status.state] : SKIPS[skip ?? 'broken'];
  const detail = [words, entry.problem, server?.status.reason, counted(server?.catalog)].filter(Boolean).join(' ');
  const names = server?.catalog?.tools.map(({ name }) => name) ?? [];
  const text = [
    skip === 'changed' ? JSON.stringify(entry.written, null, 2) : entry.summary,
    names.length > 0 && `Tools: ${names.slice(0, 200).join(', ')}${names.length > 200 ? ', …' : ''}`,
    server?.log && `Log:\n${server.log}`,
  ];
  const actions = [
    ...(server ? actionsOf({ entry, prefix, server }) : []),
    ...(skip === 'disabled' ? [action('Enable', 'enable', entry.name)] : []),
    ...(skip === 'changed' ? [action('Trust', 'trust', fingerprint(entry))] : []),
    ...(entry.removable ? [action('Remove', 'remove', entry.name)] : []),
  ];
  const shown = agent.mask(text.filter(Boolean).join('\n\n')) || undefined;
  return { label: entry.name, state, detail: agent.mask(detail), file: { path: entry.path }, text: shown, actions };
}

export function serverSection(roster: Roster, agent: Agent): PageSection {
  const problems = roster.problems.map(({ path, text }): PageItem => ({
    label: path,
    state: 'error',
    detail: text,
    file: { path },
  }));
  return {
    empty: 'No servers. Reins reads .mcp.json, .vscode/mcp.json, ~/.reins/mcp.json and ~/.claude.json.',
    items: [...problems, ...roster.members.map((member) => itemOf(member, agent))],
  };
}

export function serverPage(roster: Roster, agent: Agent): Page {
  const hasBrowser = roster.members.some(({ entry }) => entry.name === 'playwright');
  return {
    title: 'MCP servers',
    intro: 'Servers run with your own rights, outside the sandbox.',
    actions: [
      { ...action('Add server', 'add'), ask: 'A name, then a command or an address' },
      ...(hasBrowser ? [] : [action('Add browser', 'browser')]),
    ],
    sections: [serverSection(roster, agent)],
  };
}
