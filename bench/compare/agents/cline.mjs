// Cline CLI as a one-shot run (its "yolo" mode: four tools, no search), with its default Anthropic model.
// `cline auth --baseurl` does not cover Anthropic, so the URL goes in the provider settings file.
import { ripgrep } from './ripgrep.mjs';

const providers = (settings) => ({
  version: 1,
  lastUsedProvider: 'anthropic',
  modes: {},
  providers: { anthropic: { settings, updatedAt: '2027-01-01T00:00:00.000Z', tokenSource: 'manual' } },
});

export const cline = {
  title: 'Cline',
  peer: { folder: 'cline', name: 'cline', version: '3.0.76' },
  launch: ({ modules, baseUrl, apiKey, prompt, model = 'claude-fable-5-2' }) => ({
    command: `${modules}/cline/bin/cline`,
    args: ['--provider', 'anthropic', prompt],
    env: { CLINE_NO_AUTO_UPDATE: '1' },
    homeFiles: {
      '.cline/data/settings/global-settings.json': JSON.stringify({ telemetryOptOut: true, autoUpdateEnabled: false }),
      '.cline/data/settings/providers.json': JSON.stringify(
        providers({ provider: 'anthropic', model, apiKey, baseUrl: `${baseUrl}/v1` }),
      ),
    },
  }),
  calls: {
    read: ({ path }) => ({ name: 'read_files', input: { files: [{ path }] } }),
    search: (args) => ({ name: 'run_commands', input: { commands: [ripgrep(args)] } }),
    shell: ({ command }) => ({ name: 'run_commands', input: { commands: [command] } }),
    edit: ({ path, oldText, newText }) => ({ name: 'editor', input: { path, old_text: oldText, new_text: newText } }),
  },
  // In this mode a plain reply does not end the session.
  finish: (summary) => ({
    calls: [{ name: 'submit_and_exit', input: { summary: `${summary} The task is complete.`, verified: true } }],
  }),
};
