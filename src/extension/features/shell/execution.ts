import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import type { Agent } from '../../core/agent';
import type { CommandReading } from '../../core/policy';
import { Capture } from './output/capture';
import type { Exit, Launch, Started } from './ports';
import type { Services, Visitor, Workspace } from './workspace';

/** A command that has been placed, and all that it needs to run. */
export interface Execution {
  command: string;
  cwd: string;
  reading: CommandReading;
  sandboxed: boolean;
  agent: Agent;
  workspace: Workspace;
  services: Services;
}

const SHOWING =
  /^(cat|head|tail|sed|awk|grep|rg|jq|diff|find|ls|tree|(git|gh \w+) (diff|show|log|blame|grep|view))( |$)/;

export function captureFor({ agent, reading }: Execution, live?: (text: string) => void): Capture {
  const shows = ([program = '', ...args]: string[]) => SHOWING.test([basename(program), ...args.slice(0, 2)].join(' '));
  return new Capture({
    style: reading.readOnly || reading.commands?.some(shows) ? 'wanted' : 'noisy',
    file: join(agent.conversation.store.outputs, `${randomUUID().slice(0, 8)}.txt`),
    mask: (text) => agent.mask(text),
    live,
  });
}

export async function launch(execution: Execution, capture: Capture, visitor: Visitor): Promise<Started> {
  const { command, cwd, sandboxed, reading, agent, workspace, services } = execution;
  const request: Launch = { command, cwd, output: (chunk) => capture.write(chunk) };
  if (!sandboxed) return services.shell.start(request);
  workspace.visitors.add(visitor);
  const leave = () => workspace.visitors.delete(visitor);
  try {
    const { readable } = services.policy.confinement(agent, { command, cwd });
    const started = await workspace.sandbox.start(request, reading.readOnly, readable);
    void started.exited.then(leave);
    return started;
  } catch (error) {
    leave();
    throw error;
  }
}

/** Undefined for success. */
export function summaryOf({ code, endedBecause }: Exit): string | undefined {
  if (endedBecause) return `ended because ${endedBecause}`;
  return code ? `exit ${code}` : undefined;
}

export function blockedHosts(hosts: Iterable<string>): string | undefined {
  const names = [...hosts].join(', ');
  return names ? `The sandbox blocked the network, since these hosts are not allowed: ${names}` : undefined;
}

/** The output, then each note in brackets. */
export function report(output: string, notes: (string | undefined)[]): string {
  return [output, ...notes.map((note) => note && `[${note}]`)].filter(Boolean).join('\n') || '(no output)';
}
