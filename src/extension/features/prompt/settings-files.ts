import type { PageItem, PageSection } from '../../../protocol/pages';
import type { SettingsFile } from '../../core/settings';

/** Keys of Claude Code's that do work there, and none here. */
const NOT_READ = ['enabledPlugins', 'statusLine', 'fileSuggestion', 'allowedMcpServers', 'deniedMcpServers'];

function itemOf({ path, scope, json, problem }: SettingsFile, trusted: boolean): PageItem {
  const shared = scope === 'project' || scope === 'local';
  const unread = [...NOT_READ, ...(shared ? ['apiKeyHelper'] : [])].filter((key) => key in json);
  const detail =
    problem ??
    [
      shared && !trusted && 'The folder is not trusted, so only its restrictions count.',
      unread.length > 0 && `Not read here: ${unread.join(', ')}.`,
    ]
      .filter(Boolean)
      .join(' ');
  return {
    label: path,
    file: { path },
    state: problem ? 'error' : detail ? 'warning' : 'ok',
    detail: detail || undefined,
  };
}

export function settingsSection(files: SettingsFile[], trusted: boolean): PageSection {
  return { title: 'Settings', empty: 'No settings files.', items: files.map((file) => itemOf(file, trusted)) };
}
