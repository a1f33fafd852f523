import type { McpServers } from '../../core/mcp';
import type { Settings } from '../../core/settings';
import { browserPreset } from './browser';
import { openConfig } from './config';
import { Server } from './server';
import type { Surroundings } from './surroundings';
import { keyOf } from './vault';

/** Shared by the conversations of a window. */
const pool = new Map<string, { server: Server; holders: number }>();

export function openServers(surroundings: () => Surroundings, settings: Settings): McpServers {
  return {
    ...openConfig(surroundings(), settings),
    browserPreset: () => browserPreset(surroundings()),
    hold(entry) {
      const around = surroundings();
      const key = keyOf([around.home, around.roots, around.trusted, entry.name, entry.path, entry.written]);
      const slot = pool.get(key) ?? { server: new Server(entry, around), holders: 0 };
      pool.set(key, slot);
      slot.holders++;
      return {
        server: slot.server,
        async release() {
          if (--slot.holders) return;
          pool.delete(key);
          await slot.server.retire();
        },
      };
    },
  };
}
