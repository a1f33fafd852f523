import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { messageOf, within } from '../core/errors';
import type { Ending, Opening, Report } from './messages';
import { type Variables, otlpSetting } from './settings';

/** How long closing waits for a collector that has answered so far. A container may end as soon as Reins does. */
const FLUSH_MS = 250;
/** How long closing waits for the exporting process to take what is left, which does not depend on the collector. */
const HANDOVER_MS = 2000;

/** One conversation's use of the exporter. */
export interface Outlet {
  send(order: Opening | Ending): void;
  close(): Promise<void>;
}

type Listener = (report: Report) => void;

interface Exporter {
  child: ChildProcess;
  listeners: Set<Listener>;
  /** How the latest export went. */
  last?: Report;
}

/** The conversations of a window share a process for as long as their settings are the same. */
const running = new Map<string, Exporter>();

/** The SDK would fall back on its defaults without a word, and so send to the wrong place. */
function check(variables: Variables): void {
  const protocol = otlpSetting(variables, 'PROTOCOL') ?? 'http/protobuf';
  const endpoint = otlpSetting(variables, 'ENDPOINT');
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    throw new Error(
      `The protocol "${protocol}" is not supported. Use http/protobuf or http/json, usually on port 4318.`,
    );
  }
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    throw new Error('The OTLP endpoint must be an address such as http://localhost:4318.');
  }
}

function start(key: string, dist: string, env: Variables): Exporter {
  check(env);
  const child = fork(join(dist, 'otlp.js'), {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    // Neither Ctrl+C nor a reader of Reins' output has anything to do with it.
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exporter: Exporter = { child, listeners: new Set() };
  const hear: Listener = (report) => {
    if (report.type !== 'left') exporter.last = report;
    for (const listener of exporter.listeners) listener(report);
  };
  const lost = (reason: string) => {
    if (running.get(key) === exporter) running.delete(key);
    hear({ type: 'failed', reason });
  };
  child.on('message', hear);
  child.on('error', (error) => lost(messageOf(error)));
  child.on('exit', () => lost('The exporting process ended.'));
  child.unref();
  child.channel?.unref();
  running.set(key, exporter);
  return exporter;
}

/** Throws when the settings are wrong. `failed` hears of each export that fails. */
export function openOutlet(
  conversation: string,
  dist: string,
  variables: Variables,
  failed: (reason: string) => void,
): Outlet {
  const key = JSON.stringify(variables);
  const exporter = running.get(key) ?? start(key, dist, variables);
  const { child, listeners } = exporter;
  let left: (() => void) | undefined;
  const listener: Listener = (report) => {
    if (report.type === 'failed') failed(report.reason);
    if (report.type === 'failed' || (report.type === 'left' && report.conversation === conversation)) left?.();
  };
  listeners.add(listener);
  if (exporter.last) listener(exporter.last);
  return {
    send: (order) => void child.send({ ...order, conversation }, () => undefined),
    async close() {
      const flushed = new Promise<void>((resolve) => (left = resolve));
      await within(HANDOVER_MS, new Promise((resolve) => child.send({ type: 'leave', conversation }, resolve)));
      if (exporter.last?.type === 'exported') await within(FLUSH_MS, flushed);
      listeners.delete(listener);
      if (listeners.size) return;
      if (running.get(key) === exporter) running.delete(key);
      if (child.connected) child.disconnect();
    },
  };
}
