import { version } from '../../package.json';
import { reinsHome } from '../extension/adapters/store/project';
import { historyOf } from '../extension/compose/endurance';
import { messageOf } from '../extension/core/errors';
import { realPath } from '../extension/core/paths';
import type { Job, Subcommand } from './command';
import { parseHistory } from './history';
import { cliHost } from './host';
import { parseOptions } from './options';
import { readPrompt } from './prompt';
import { print, progress } from './report';
import { rewind } from './rewind';
import { DOCTOR, run } from './run';
import usage from './usage.md';

const readingHost = () => cliHost(parseOptions([]), process.env, { needsModel: false });

const SUBCOMMANDS: Record<string, Subcommand> = {
  rewind,
  eval: async (args) => (await import('./eval/eval.lazy')).evaluate(args),
  history(args) {
    const command = parseHistory(args);
    return () => command(historyOf({ home: reinsHome(process.env), roots: [realPath(process.cwd())] }));
  },
  doctor(args) {
    const options = parseOptions([DOCTOR, ...args]);
    return () => run(options, DOCTOR);
  },
  stats: async (args) => (await import('./stats.lazy')).stats(args, readingHost()),
  export: async (args) => (await import('./export.lazy')).exportRuns(args, readingHost()),
};

async function ask(args: string[]): Promise<Job> {
  const options = parseOptions(args);
  if (options.help || options.version) return () => print(options.help ? usage.trimEnd() : version);
  const schema = options.schema ? new (await import('./answer-schema.lazy')).AnswerSchema(options.schema) : undefined;
  const prompt = options.driven ? options.prompt : await readPrompt(options.prompt);
  return () => run(options, prompt, schema);
}

async function main(args: string[]): Promise<number> {
  let failure = 2;
  try {
    const subcommand = Object.entries(SUBCOMMANDS).find(([name]) => name === args[0])?.[1];
    const job = await (subcommand ? subcommand(args.slice(1)) : ask(args));
    failure = 1;
    return (await job()) ?? 0;
  } catch (error) {
    progress(`reins: ${messageOf(error)}`);
    return failure;
  }
}

// A reader that goes away, as `head` does, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
void main(process.argv.slice(2)).then((code) => process.stdout.write('', () => process.exit(code)));
