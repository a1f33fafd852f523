import type { PageSection } from '../../protocol/pages';
import { openDocuments } from '../adapters/documents';
import { openTrust } from '../adapters/documents/trust';
import { openServers } from '../adapters/mcp';
import { networkFrom } from '../adapters/network/proxy';
import { commandEnvironment } from '../adapters/shell/environment';
import { openWeb } from '../adapters/web';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { spill } from '../features/compaction/spill';
import { customToolsFeature } from '../features/custom-tools';
import { admitMedia as media } from '../features/files/media';
import { mcpFeature } from '../features/mcp';

import { toolSearchFeature } from '../features/tool-search';
import { webFeature } from '../features/web';
import type { Host } from '../host';
import { optional } from './mechanisms';
import type { Safety } from './safety';

export interface Extensions {
  features: Feature[];

  /** The servers and custom tools, and why any was skipped. */
  inventory: (agent: Agent) => Promise<PageSection[]>;
  /** Calls a server's tool for a hook, past the gate, and gives the text of its result. */
  callServer: (server: string, tool: string, input: unknown, agent: Agent, signal: AbortSignal) => Promise<string>;
}

export function composeExtensions(host: Host, { safety }: { safety: Safety }): Extensions {
  const { roots, home, userHome } = host;
  const trust = openTrust(host);
  const network = async () => host.network?.() ?? networkFrom(await host.environment());
  async function environment() {
    const { httpProxy, httpsProxy, noProxy } = await network();
    const proxies = { HTTP_PROXY: httpProxy, HTTPS_PROXY: httpsProxy, NO_PROXY: noProxy.join(',') || undefined };
    return commandEnvironment({ ...proxies, ...(await safety.environment()) }, host.credentials());
  }
  const surroundings = () => ({
    roots,
    home,
    userHome,
    trusted: host.trusted(),
    environment,
    network,
    ask: host.ask?.bind(host),
    relocate: host.relocate,
  });
  const services = { media, spill, openUrl: host.openUrl?.bind(host) };
  const mcp = mcpFeature(openServers(surroundings, safety.settings), trust, services);
  safety.maskVariables(mcp.variables);
  const custom = customToolsFeature(openDocuments(host), trust, () => host.tools?.() ?? []);
  return {
    features: [
      ...optional(host, 'web', webFeature(openWeb(host.dist, network), media)),
      ...optional(host, 'custom-tools', custom.feature),
      ...optional(host, 'mcp', mcp.feature),
      toolSearchFeature(host.without?.includes('mcp') ? undefined : mcp.late),
    ],

    inventory: async (agent) => [mcp.inventory(agent), await custom.inventory(agent)],
    callServer: (...call) => mcp.callServer(...call),
  };
}
