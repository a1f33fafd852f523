// All that a conversation loads before its first remote command: the switch, and the word on where commands run.
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { isOwnCall } from '../../core/gate/own-call';
import { runsRemotely } from '../../core/machine';
import { withNote } from '../../core/tool';
import type { RemoteChoice } from './choice';
import note from './remote.md';

const TURNED_OFF = 'E2B has been turned off. Start a new chat to run commands on this computer.';

export function remoteFeature<Remote extends Feature>(
  choose: () => RemoteChoice | undefined,
  load: (template: string | undefined) => Promise<Remote>,
) {
  /** Once on, it stays on, so that no command comes back to this computer unnoticed. */
  let on = false;
  let loaded: Promise<Remote> | undefined;

  function announce(agent: Agent): void {
    on ||= choose() !== undefined;
    if (on === (agent.fold(runsRemotely.latest) ?? false)) return;
    agent.record({ type: 'facts' }, runsRemotely.with(on));
    if (agent.offers('Bash')) agent.tell(on ? note.trim() : "From now on, commands run on the user's computer.");
    if (!on && !agent.parent)
      agent.notify({ level: 'warning', text: 'E2B is no longer on, so commands now run on this computer.' });
  }

  function remote(): Promise<Remote> {
    const { template, refusal } = choose() ?? { refusal: TURNED_OFF };
    return refusal ? Promise.reject(new Error(`The command did not run. ${refusal}`)) : (loaded ??= load(template));
  }

  const feature: Feature = {
    opened: () => void (on = choose() !== undefined),
    beforeStep: announce,
    admitCall(call, agent) {
      if (isOwnCall(call.id)) announce(agent);
      return call;
    },
    restate: (agent) => (on && agent.offers('Bash') ? [{ type: 'text', text: `<reins>${note.trim()}</reins>` }] : []),
    async beforeRun(action, agent) {
      if (on && action.effects.some((effect) => effect.kind === 'exec' && effect.sandboxed))
        await (await remote()).beforeRun?.(action, agent);
    },
    async afterRun(outcome, action, agent, signal) {
      if (on && action.effects.some((effect) => effect.kind === 'exec' && !effect.sandboxed))
        return withNote(outcome, "[This ran on the user's computer, not on the remote machine.]");
      return (await loaded)?.afterRun?.(outcome, action, agent, signal) ?? outcome;
    },
    beforeStop: async (agent, signal) => (await loaded)?.beforeStop?.(agent, signal),
    dispose: async () => (await loaded)?.dispose?.(),
  };
  return { feature, remote, isOn: () => on };
}
