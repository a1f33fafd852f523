// The real editor with host-probe.cjs beside the packaged Reins, which holds no measuring code itself. Linux only.
import { once } from 'node:events';
import fs from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { API_KEY } from '../test/support/api-server.mjs';
import { chatControls } from '../test/support/chat-controls.mjs';
import { launchEditor } from '../test/support/editor.mjs';
import { put, until } from './support.mjs';

function installProbe(home) {
  const extensions = join(home, 'profile/extensions');
  const [name, version] = ['bench.probe', '1.0.0'];
  const path = join(extensions, name);
  const manifest = { name: 'probe', publisher: 'bench', version, main: 'main.cjs', activationEvents: ['*'] };
  put(path, 'package.json', { ...manifest, engines: { vscode: '^1.100.0' } });
  fs.copyFileSync(join(import.meta.dirname, 'host-probe.cjs'), join(path, 'main.cjs'));
  const known = JSON.parse(fs.readFileSync(join(extensions, 'extensions.json'), 'utf8'));
  const added = { identifier: { id: name }, version, location: { scheme: 'file', path }, relativeLocation: name };
  put(extensions, 'extensions.json', [...known, added]);
}

/** The window is empty until `enter` opens a folder. */
export async function probedEditor(api, options) {
  const env = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY };
  const editor = await launchEditor({ env, ...options });
  const socketPath = join(editor.home, 'probe.sock');
  installProbe(editor.home);
  return {
    ...editor,
    ...chatControls(editor),
    /** Opens a folder, with a new extension host. */
    async enter(folder) {
      fs.rmSync(socketPath, { force: true });
      await editor.open({ folder });
      await until(() => fs.existsSync(socketPath));
    },
    /**
     * The host's memory, and its blocks since the last call. A block's `ms` leaves out `queued`, the wait for a core.
     * Of the rest it `ran` some, and spent the others in calls that wait. `from` is on the clock of `process.hrtime`.
     */
    async probe(collect = false) {
      const [response] = await once(get({ socketPath, path: collect ? '/collect' : '/', agent: false }), 'response');
      return json(response);
    },
  };
}

/** A process and all below it, with the processor time of each and of the children that it has waited for. */
export function processTree(top) {
  const all = fs.readdirSync('/proc').flatMap((pid) => {
    try {
      const [, name, rest] = /\((.*)\) (.*)/s.exec(fs.readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
      const fields = rest.split(' ').map(Number);
      const ms = fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * 10, 0);
      return { pid: Number(pid), name, parent: fields[1], ms };
    } catch {
      return [];
    }
  });
  const tree = all.filter(({ pid }) => pid === top);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}
