export interface RepositoryStatus {
  /** Such as `main...origin/main [ahead 1]`. */
  branch: string;
  /** `code` is git's two letters, for the index and the working tree. */
  files: { code: string; path: string }[];
}

export interface StagedChange {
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
  /** The diff covers only files that are `wanted`. */
  staged(folder: string, wanted: (path: string) => boolean, signal: AbortSignal): Promise<StagedChange>;
}
