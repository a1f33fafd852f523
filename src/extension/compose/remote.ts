import type { Agent } from '../core/agent';
import type { Deliver } from '../core/delivery';
import type { Feature } from '../core/feature';
import { remoteFeature } from '../features/remote';
import { remoteChoice } from '../features/remote/choice';
import type { Keeper, Sandbox } from '../features/shell/ports';
import type { Host } from '../host';
import type { Safety } from './safety';

/** Commands on an E2B machine. */
export interface Remote {
  /** Its place is after undo, which is done with a command by then, and before the checks, which look at the files. */
  feature: Feature;
  isOn: () => boolean;
  /** A sandbox whose commands go to the machine while that is on. */
  around(local: Sandbox, agent: Agent, keeper: Keeper): Sandbox;
}

export function composeRemote(host: Host, { settings, policy }: Safety, deliver: Deliver): Remote {
  const { feature, remote, isOn } = remoteFeature(
    () => remoteChoice(settings, host.e2b ?? false),
    async (template) => (await import('./e2b.lazy')).openE2b(host, { settings, policy, deliver, template }),
  );
  return {
    feature,
    isOn,
    around: (local, agent, keeper) => ({
      start: async (launch, readOnly, readable) =>
        isOn()
          ? (await remote()).start(launch, readOnly, { local, agent, keeper, readable })
          : local.start(launch, readOnly, readable),
      prepare: () => local.prepare(),
      inspect: () => local.inspect(),
      excuse: (owner, paths) => local.excuse(owner, paths),
      vouch: (owner) => local.vouch(owner),
      allowsWriting: (path) => local.allowsWriting(path),
      get protectedPaths() {
        return local.protectedPaths;
      },
      shutOut: (ports) => local.shutOut(ports),
      dispose: () => local.dispose(),
    }),
  };
}
