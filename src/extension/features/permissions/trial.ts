// Judging an earlier card again, outside any conversation.
import type { Decision, Grant, Request } from '../../../protocol/approvals';
import type { Effect } from '../../core/tool';
import { type Inputs, configure } from './configuration';
import { judgeCall } from './judge';
import type { Situation } from './judge/situation';
import { coversCall } from './rules/rule';
import { type Homes, Territory } from './territory';

type Surroundings = Homes &
  Pick<Inputs, 'files' | 'trusted'> &
  Pick<Situation, 'roots' | 'project' | 'gitRunsPrograms'>;

const NO_RULES = { allow: [], deny: [] };

/** What the card that offered `grant` would come to in the default mode, as the settings are and with the grant added. */
export function tryGrant(tool: string, request: Request, grant: Grant, around: Surroundings) {
  const call = { id: 'trial', name: tool, input: {} };
  const effects = effectsOf(tool, request, grant);
  function verdictWith(grants: Grant[]): Decision['verdict'] {
    const config = configure({ ...around, grants, commandLine: NO_RULES, loan: NO_RULES });
    const territory = new Territory(around, [...around.roots, ...config.folders], []);
    const blanket = config.allowances.find((rule) => coversCall(rule, call));
    const situation = { ...around, config, territory, call, blanket, lent: [], sawSecret() {} };
    return judgeCall(effects, { ...situation, mode: 'default' })?.verdict ?? 'ask';
  }
  return { before: verdictWith([]), after: verdictWith([grant]) };
}

/** The log keeps the card and not the effects, but a card and the kind of its offer tell them. */
function effectsOf(tool: string, request: Request, { kind, values }: Grant): Effect[] {
  if (kind === 'host' || kind === 'folder' || kind === 'secret')
    return [{ kind: 'widen', grant: kind, value: values.join(' ') }];
  if (request.kind === 'edit') return [{ kind: 'write', path: request.diff.path }];
  if (request.kind === 'command') {
    const { command, cwd, sandboxed } = request;
    const leaves = kind === 'outside' ? 'It asked to.' : undefined;
    return [{ kind: 'exec', command, cwd, sandboxed, leaves, shell: 'bash', readOnly: false }];
  }
  if (request.kind !== 'access') return [];
  const [named] = values[0]?.split('(') ?? [];
  if (named === 'WebFetch')
    return [{ kind: 'fetch', url: request.subject, private: /private address/.test(request.title) }];
  if (named !== 'Read' && named !== 'Edit') return [{ kind: 'external', name: named ?? tool }];
  return request.subject.split('\n').map((path) => ({ kind: named === 'Read' ? 'read' : 'write', path }));
}
