import type { Settings } from '../../core/settings';

/** With a `refusal`, the person meant commands to leave this computer, so they run nowhere. */
export interface RemoteChoice {
  template?: string;
  refusal?: string;
}

/** Undefined if commands run on this computer. No project has a say, since a machine is sent the code. */
export function remoteChoice(settings: Settings, flag: boolean): RemoteChoice | undefined {
  const own = settings.files().filter(({ scope, json }) => (scope === 'managed' || scope === 'user') && 'e2b' in json);
  let enabled: boolean | undefined;
  let template: string | undefined;
  for (const { scope, path, json, problem } of own) {
    const { enabled: on, template: name = template, ...rest } = Object(json.e2b);
    if (problem && on !== false) return { refusal: `Correct ${problem}` };
    const isObject = typeof json.e2b === 'object' && !Object.keys(rest).length;
    if (!isObject || (on !== undefined && typeof on !== 'boolean') || (name !== undefined && typeof name !== 'string'))
      return { refusal: `In ${path}, e2b must look like { "enabled": true, "template": "base" }.` };
    if (scope === 'managed' && on === false) return flag ? { refusal: `${path} forbids E2B.` } : undefined;
    enabled ??= on;
    template ??= name;
  }
  return flag || enabled ? { template } : undefined;
}
