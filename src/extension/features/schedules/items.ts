import type { PageItem } from '../../../protocol/pages';
import { dollars } from '../../../protocol/usage';
import type { Clock, Schedule } from '../../core/schedules';
import { clip } from '../../core/text/clip';
import { isRunning, spentOn } from './runs';
import type { Scheduler } from './scheduler';
import { dayOf, shown } from './times';

export function whenOf({ cron, next }: Schedule, clock: Clock): string {
  return cron ? `${cron}, next at ${shown(next, clock)}` : `once, at ${shown(next, clock)}`;
}

export function scheduleItems({ timetable, clock, lead }: Scheduler): PageItem[] {
  const { schedules, problems } = timetable.read();
  const items = schedules.map((schedule): PageItem => {
    const { id, prompt, paused, cap, last, conversation } = schedule;
    const today = spentOn(dayOf(clock), schedule);
    const running = isRunning(id, lead);
    const act = (label: string, verb: string) => ({ label, command: 'schedule', args: `${verb} ${id}` });
    const details = [
      paused ?? (running ? 'Running' : today >= cap && 'At its cap until tomorrow'),
      paused ? schedule.cron : whenOf(schedule, clock),
      !timetable.isDurable(id) && 'this window only',
      conversation !== lead.conversation.store.id && 'in another conversation',
      `${dollars(today)} of ${dollars(cap)} today`,
    ];
    const ran =
      last && `Last run: ${last.outcome} at ${shown(last.at, clock)}. All runs: ${dollars(schedule.spent.total)}.`;
    return {
      label: clip(prompt.replaceAll(/\s+/g, ' '), 80),
      detail: details.filter(Boolean).join(' · '),
      state: paused ? 'off' : running ? 'busy' : today >= cap || last?.outcome === 'failed' ? 'warning' : 'ok',
      text: [prompt, ran, last?.reply].filter(Boolean).join('\n\n'),
      actions: [paused ? act('Resume', 'resume') : act('Stop', 'stop'), act('Delete', 'delete')],
    };
  });
  return [...items, ...problems.map((detail) => ({ label: 'Unreadable schedule', detail, state: 'error' as const }))];
}
