// Claude Code, headless, with its default model and tools. It offers no search tool by default.
import { ripgrep } from './ripgrep.mjs';

const SANDBOX_ON = JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true } });

export const headlessFlags = ({ prompt, model }) => [
  '-p',
  prompt,
  ...(model ? ['--model', model] : []),
  '--permission-mode',
  'acceptEdits',
  '--allowedTools',
  'Bash',
];

export const claude = {
  title: 'Claude Code',
  peer: { folder: 'claude', name: '@anthropic-ai/claude-code', version: '2.1.358' },
  launch: ({ modules, baseUrl, apiKey, prompt, model }) => ({
    command: `${modules}/.bin/claude`,
    args: headlessFlags({ prompt, model }),
    env: {
      ANTHROPIC_BASE_URL: baseUrl,
      ANTHROPIC_API_KEY: apiKey,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),
  calls: {
    read: ({ path }) => ({ name: 'Read', input: { file_path: path } }),
    search: (args) => ({ name: 'Bash', input: { command: ripgrep(args) } }),
    shell: ({ command }) => ({ name: 'Bash', input: { command } }),
    edit: ({ path, oldText, newText }) => ({
      name: 'Edit',
      input: { file_path: path, old_string: oldText, new_string: newText },
    }),
  },
};

/** Its sandbox is opt-in. With that on, it is the like-for-like peer for commands. */
export const claudeSandbox = {
  ...claude,
  title: 'Claude Code, sandbox on',
  launch(job) {
    const launch = claude.launch(job);
    return { ...launch, args: [...launch.args, '--settings', SANDBOX_ON] };
  },
};
