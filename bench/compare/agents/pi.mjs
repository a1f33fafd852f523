// pi, headless, with its four default tools (none of them search).
import { ripgrep } from './ripgrep.mjs';

export const pi = {
  title: 'pi',
  peer: { folder: 'pi', name: '@earendil-works/pi-coding-agent', version: '1.11.0', node: 22 },
  launch: ({ modules, baseUrl, apiKey, prompt, model = 'claude-opus-4-7' }) => ({
    command: `${modules}/.bin/pi`,
    args: ['--provider', 'anthropic', '--model', model, '-p', prompt],
    env: { ANTHROPIC_API_KEY: apiKey, PI_OFFLINE: '1', PI_TELEMETRY: '0' },
    homeFiles: { '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl } } }) },
  }),
  calls: {
    read: ({ path }) => ({ name: 'read', input: { path } }),
    search: (args) => ({ name: 'bash', input: { command: ripgrep(args) } }),
    shell: ({ command }) => ({ name: 'bash', input: { command } }),
    edit: ({ path, oldText, newText }) => ({ name: 'edit', input: { path, edits: [{ oldText, newText }] } }),
  },
};
