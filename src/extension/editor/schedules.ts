import * as vscode from 'vscode';
import { startAlarm } from '../adapters/schedules/alarm';
import { reinsHome } from '../adapters/store/project';
import { systemClock } from '../core/schedules';
import { workspaceRoots } from './editor-host';
import { report } from './report';
import type { Sessions } from './sessions';

/** Lets durable schedules fire in conversations that no panel shows. `opened` hears of each that it opens. */
export function watchSchedules(sessions: Sessions, ready: Promise<unknown>, opened: () => void): vscode.Disposable {
  const started = ready.then(() =>
    startAlarm({
      home: reinsHome(process.env),
      root: () => workspaceRoots()?.[0],
      clock: systemClock,
      open: (conversation) => sessions.open(conversation) && opened(),
      report,
    }),
  );
  started.catch(report);
  return new vscode.Disposable(() => started.then((stop) => stop()));
}
