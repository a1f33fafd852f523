import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../../core/paths';
import type { RunContext } from '../../core/tool';
import type { Execution } from './execution';

const INSTALLS = /^(i|install|add|remove|rm|uninstall|up|update|dedupe|prune)$/;

/** pnpm installs at the top of its workspace, so a top that lies above the roots is offered before it fails halfway. */
export async function offerMonorepo(
  { cwd, reading, workspace, services }: Execution,
  context: RunContext,
): Promise<void> {
  if (!reading.commands?.some(([name, ...args]) => name === 'pnpm' && args.some((arg) => INSTALLS.test(arg)))) return;
  for (let top = cwd; !isInside(services.userHome, top) && top !== dirname(top); top = dirname(top)) {
    if (!existsSync(join(top, 'pnpm-workspace.yaml'))) continue;
    if (!workspace.mayWrite(top)) await workspace.widen(context, 'folder', [top], 'Allow this folder');
    return;
  }
}
