/**
 * `project` and `local` files lie in the workspace, so a repository can supply them. `saved` holds what the person
 * granted in this project, and lies in Reins' own store.
 */
export type SettingsScope = 'managed' | 'saved' | 'local' | 'project' | 'user';

export interface SettingsFile {
  scope: SettingsScope;
  path: string;
  /** The folder that a path rule with one leading slash starts from. */
  anchor: string;
  /** Of a file with a `problem`, only what could be made out. Nothing in that may grant anything. */
  json: Record<string, unknown>;
  /** Why the file cannot be read, with its path and line. */
  problem?: string;
  /** What could not be made out may hold a restriction. */
  mayHideRules?: boolean;
}

export interface Settings {
  /** The files that exist, highest priority first. It is the same array for as long as none of them has changed. */
  files(): SettingsFile[];
  /** Sets a key of the `saved` file. A list is added to what is there. */
  save(key: string[], value: string[] | boolean): void;
}

export function valueAt(json: unknown, key: string[]): unknown {
  return key.reduce((value, name) => (Object.hasOwn(Object(value), name) ? Object(value)[name] : undefined), json);
}
