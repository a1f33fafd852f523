/** Does the work and gives the exit code, which is 0 if it gives none and 1 if it throws. */
export type Job = () => Promise<number | void> | number | void;

/** Reads the arguments after its name. What it throws is wrong usage, with exit code 2. */
export type Subcommand = (args: string[]) => Promise<Job> | Job;
