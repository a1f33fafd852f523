// Reins as the client of one scenario of the MCP conformance suite. scripts/test-mcp.mjs runs it.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { anthropicClient } from '../../src/extension/adapters/anthropic/client.ts';
import { diskFiles } from '../../src/extension/adapters/disk/disk-files.ts';
import { compose } from '../../src/extension/compose.ts';
import { API_KEY, call, startApi } from '../support/api-server.mjs';

async function main(url, { client_id: clientId, client_secret: clientSecret }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'reins-conformance-')));
  const oauth = { clientId, clientSecret, clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' };
  writeFileSync(join(root, '.mcp.json'), JSON.stringify({ mcpServers: { s: { type: 'http', url, oauth } } }));
  const api = await startApi();
  const { conversation, composer } = compose({
    roots: [root],
    home: join(root, 'store'),
    userHome: join(root, 'home'),
    dist: import.meta.dirname,
    model: anthropicClient({ baseUrl: api.url, apiKey: API_KEY }),
    files: diskFiles,
    defaults: { model: 'claude-opus-5-6' },
    attended: true,
    trusted: () => true,
    rules: { allow: ['mcp__s'], deny: [] },
    credentials: () => [API_KEY],
    environment: async () => ({ PATH: process.env.PATH }),
    caps: {},
    // The suite's sign-in page needs no person.
    openUrl: (page) => fetch(page),
  });
  const { lead, approvals } = conversation;
  conversation.log.listen({
    entry({ id, type, proposal }) {
      if (type !== 'proposal') return;
      const answers = proposal.request.questions.map(({ options }) => options.find((each) => each.description).label);
      setImmediate(() => void approvals.answer(id, { kind: 'reply', answers }));
    },
  });

  async function mcp(args) {
    const page = await composer.submit({ text: `/mcp ${args}` });
    const item = () => page().sections[0].items[0];
    do await new Promise((resolve) => setTimeout(resolve, 50));
    while (item().state === 'busy');
    return item();
  }

  let status = await mcp('reconnect s');
  // The person presses Sign in when asked, and gives up after two tries.
  for (let tries = 0; ; tries++) {
    if (status.state === 'ok') {
      const tools = lead.features
        .flatMap((feature) => feature.deferred?.(lead) ?? [])
        .filter(({ name }) => name.startsWith('mcp__'));
      api.play([{ calls: tools.map(({ name }) => call(name, { a: 2, b: 3 })) }, { say: 'Done.' }]);
      conversation.send('Call each tool.');
      await lead.idle();
      status = await mcp('');
    }
    if (status.state !== 'warning' || tries === 2) break;
    status = await mcp('login s');
  }
  console.log(status.detail, status.text);
  await conversation.close();
  rmSync(root, { recursive: true, force: true });
  process.exit(status.state === 'ok' ? 0 : 1);
}

void main(process.argv.at(-1), JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}'));
