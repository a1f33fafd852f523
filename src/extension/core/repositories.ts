export interface RepositoryStatus {
  /** Such as `main...origin/main [ahead 1]`. */
  branch: string;
  /** `code` is git's two letters, for the index and the working tree. */
  files: { code: string; path: string }[];
}

export interface GitChange {
  /** `code` counts the lines, or says `binary`. */
  files: { code: string; path: string }[];
  diff: string;
  /** The latest subjects, as examples of the project's style. */
  subjects: string[];
}

/** The person's repositories, read without changing them or running anything that their config names. */
export interface Repositories {
  /** From HEAD alone, so it takes no time. Undefined outside a repository. */
  branch(folder: string): string | undefined;
  status(folder: string, signal: AbortSignal): Promise<RepositoryStatus>;
  /** The index or the working tree against HEAD, under `folder`. The diff covers only files that are `wanted`. */
  change(
    folder: string,
    of: 'index' | 'tree',
    wanted: (path: string) => boolean,
    signal: AbortSignal,
  ): Promise<GitChange>;
}
