// The four types of hook. Each comes to an exit code and output, as a command does.
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { RunDirect } from '../../core/direct';
import { type SettingsFile, valueAt } from '../../core/settings';
import { askSmallModel } from '../../core/small-model';
import { clip } from '../../core/text/clip';
import { bashWord, powerShellWord } from '../../core/text/shell-words';
import type { Handler } from './config';
import system from './judge.md';
import type { Ran } from './verdict';

const MAX_JUDGED_LENGTH = 100_000;

export interface Runners {
  direct: RunDirect;
  shell(): 'bash' | 'powershell';
  environment(): Promise<Record<string, string>>;
  post(url: string, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<string>;
  callServer?(server: string, tool: string, input: unknown, agent: Agent, signal: AbortSignal): Promise<string>;
}

export interface Job {
  handler: Handler;
  input: Record<string, unknown>;
  env: Record<string, string>;
  timeoutMs: number;
  settings: SettingsFile[];
  agent: Agent;
  /** It fires at the deadline too. */
  signal: AbortSignal;
}

const succeeded = (stdout: string): Ran => ({ code: 0, stdout, stderr: '' });

/** What leaves the machine is masked like all that the model gets. */
const masked = (input: unknown, agent: Agent) =>
  JSON.stringify(input, (_, value) => (typeof value === 'string' ? agent.mask(value) : value));

function commandLine({ handler: { command = '', args, shell }, env }: Job, ours: 'bash' | 'powershell'): string {
  const program = process.platform === 'win32' ? 'powershell' : 'pwsh';
  const foreign = shell === 'powershell' && ours === 'bash' ? [program, '-NoProfile', '-Command', command] : undefined;
  const words = args ? [command, ...args.map(String)] : foreign;
  if (!words) return command;
  const filled = words.map((word) => word.replaceAll(/\$\{(CLAUDE_\w+)\}/g, (whole, name) => env[name] ?? whole));
  return ours === 'bash' ? filled.map(bashWord).join(' ') : `& ${filled.map(powerShellWord).join(' ')}`;
}

async function runCommand(job: Job, runners: Runners): Promise<Ran> {
  const { input, env, timeoutMs, agent, signal } = job;
  const command = commandLine(job, runners.shell());
  const stdin = `${JSON.stringify(input)}\n`;
  const ran = await runners.direct({ command, cwd: agent.roots[0], input: stdin, env, timeoutMs, signal });
  if (ran.cutShort) throw new DOMException('It was cut short.', 'TimeoutError');
  return ran;
}

async function runHttp({ handler, input, settings, agent, signal }: Job, runners: Runners): Promise<Ran> {
  const { url = '' } = handler;
  const lists = settings.map(({ json }) => json.allowedHttpHookUrls).filter(Array.isArray);
  const covers = (pattern: unknown) =>
    new RegExp(
      `^${String(pattern)
        .replaceAll(/[^\w*]/g, '\\$&')
        .replaceAll('*', '.*')}$`,
    ).test(url);
  if (lists.length && !lists.flat().some(covers)) throw new Error('allowedHttpHookUrls does not list it');
  const variables = await runners.environment();
  const allowed = [handler.allowedEnvVars].flat();
  const headers = Object.entries(handler.headers ?? {}).map(([name, value]) => [
    name,
    String(value).replaceAll(/\$\{?(\w+)\}?/g, (_, each) => (allowed.includes(each) && variables[each]) || ''),
  ]);
  return succeeded(await runners.post(url, Object.fromEntries(headers), masked(input, agent), signal));
}

async function runPrompt({ handler: { prompt = '', model }, input, agent, signal }: Job): Promise<Ran> {
  const event = clip(masked(input, agent), MAX_JUDGED_LENGTH);
  const text = prompt.includes('$ARGUMENTS') ? prompt.replaceAll('$ARGUMENTS', () => event) : `${prompt}\n\n${event}`;
  const question = { model, effort: 'low', maxTokens: 2000, system, text, optional: true } as const;
  const { content } = await askSmallModel('hook', question, agent, signal);
  const said = textsIn(content).join('');
  const { ok, decision, reason } = JSON.parse(/\{.*\}/s.exec(said)?.[0] ?? '{}');
  if (typeof ok !== 'boolean' && !decision) throw new Error('the model gave no verdict');
  return succeeded(ok === false || decision === 'block' ? JSON.stringify({ decision: 'block', reason }) : '');
}

async function runTool({ handler, input, agent, signal }: Job, runners: Runners): Promise<Ran> {
  if (!runners.callServer) throw new Error('there is no such server');
  const event: unknown = JSON.parse(masked(input, agent));
  const fill = (_: string, path: string) => {
    const value = valueAt(event, path.split('.')) ?? '';
    return typeof value === 'string' ? value : JSON.stringify(value);
  };
  const filled: unknown = JSON.parse(JSON.stringify(handler.input ?? {}), (_, value) =>
    typeof value === 'string' ? value.replaceAll(/\$\{([\w.]+)\}/g, fill) : value,
  );
  return succeeded(await runners.callServer(handler.server ?? '', handler.tool ?? '', filled, agent, signal));
}

export function runHandler(job: Job, runners: Runners): Promise<Ran> {
  return { command: runCommand, http: runHttp, prompt: runPrompt, mcp_tool: runTool }[job.handler.type](job, runners);
}
