import type { Mode } from '../../protocol/approvals';
import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import { permissionsFeature } from '../features/permissions';
import type { Host } from '../host';

export interface Safety {
  features: Feature[];
  policy: CommandPolicy;
  /** The mode that a new conversation starts in. */
  mode: Mode;
}

export function composeSafety(host: Host): Safety {
  const confinement = {
    enabled: true,
    required: false,
    mayLeave: true,
    writable: [],
    unwritable: [],
    unreadable: [],
    readable: [],
    allowedHosts: [],
    deniedHosts: [],
    allowLocalBinding: true,
    unixSockets: [],
  };
  return {
    features: [permissionsFeature({ allowed: host.rules.allow, disallowed: host.rules.deny })],
    policy: {
      read: () => ({ commands: undefined, readOnly: false, destroys: [] }),
      allowedByRule: () => false,
      excluded: () => false,
      confinement: () => confinement,
    },
    mode: host.defaults.mode ?? 'default',
  };
}
