// opencode, headless, with the newest Opus in its built-in catalogue. Language servers cannot download.

export const opencode = {
  title: 'opencode',
  peer: { folder: 'opencode', name: 'opencode-ai', version: '1.19.5' },
  launch: ({ modules, baseUrl, apiKey, prompt, model = 'claude-opus-5-5' }) => ({
    command: `${modules}/.bin/opencode`,
    args: ['run', '--pure', '--auto', '--model', `anthropic/${model}`, prompt],
    env: {
      ANTHROPIC_API_KEY: apiKey,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        share: 'disabled',
        provider: { anthropic: { options: { baseURL: `${baseUrl}/v1` } } },
      }),
    },
  }),
  calls: {
    read: ({ path }) => ({ name: 'read', input: { filePath: path } }),
    search: ({ pattern, path }) => ({ name: 'grep', input: { pattern, path } }),
    shell: ({ command }) => ({ name: 'bash', input: { command } }),
    edit: ({ path, oldText, newText }) => ({
      name: 'edit',
      input: { filePath: path, oldString: oldText, newString: newText },
    }),
  },
};
