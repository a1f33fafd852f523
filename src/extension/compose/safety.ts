import type { Decision, Mode } from '../../protocol/approvals';
import type { PermissionsReport } from '../../protocol/panel';
import { gitRunsPrograms } from '../adapters/git/programs';
import { openSettings, readSmallText } from '../adapters/settings';
import { variablesIn } from '../adapters/shell/environment';
import type { Agent } from '../core/agent';
import type { Action, Feature } from '../core/feature';
import type { CommandPolicy, Lender } from '../core/policy';
import type { Settings } from '../core/settings';
import { permissionsFeature } from '../features/permissions';
import { secretsFeature } from '../features/secrets';
import type { Host } from '../host';

export interface Safety {
  features: Feature[];
  policy: CommandPolicy;
  /** Every settings file of this workspace, for all features to share. */
  settings: Settings;
  /** The mode that a new conversation starts in. */
  mode: Mode;
  /** The modes that may be chosen. */
  modes(): Mode[];
  lend(lender: Lender): void;
  /** For hooks and servers: the person's variables and the settings' `env`. Its secrets are masked by then. */
  environment(): Promise<NodeJS.ProcessEnv>;
  /** Masks the secrets in each set of variables that `source` ever gives. */
  maskVariables(source: () => unknown[]): void;
  /** Whether the action would meet this rule if it were a deny rule. Throws for a rule that can match nothing. */
  matches(rule: string, action: Action, agent: Agent): boolean;
  report(): PermissionsReport;
  /** What would become of this command now. It runs nothing and logs nothing. */
  tryCommand(command: string): Promise<Decision>;
}

export function composeSafety(host: Host): Safety {
  let lead: Agent;
  const { roots, home, userHome } = host;
  const settings = openSettings(host);
  const secrets = secretsFeature({
    roots,
    credentials: () => host.credentials(),
    environment: () => host.environment(),
    readText: readSmallText,
  });
  secrets.watch(() => settings.files().map(({ json }) => json.env));
  const permissions = permissionsFeature({
    roots,
    home,
    userHome,
    settings,
    commandLine: host.rules,
    trusted: () => host.trusted(),
    gitRunsPrograms,
    sawSecret: secrets.learn,
  });
  return {
    features: [{ opened: (agent) => void (lead ??= agent) }, permissions.feature, secrets.feature],
    policy: permissions.policy,
    settings,
    mode: host.defaults.mode ?? permissions.defaultMode(),
    modes: permissions.modes,
    lend: permissions.lend,
    async environment() {
      await secrets.ready();
      return { ...(await host.environment()), ...variablesIn(settings.files(), host.trusted()) };
    },
    maskVariables: secrets.watch,
    matches: permissions.matches,
    report: () => permissions.report(lead),
    tryCommand: (command) => permissions.tryCommand(command, lead),
  };
}
