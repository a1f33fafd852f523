import { type Clock, type Schedule, waitFor } from '../../core/schedules';
import { Locked } from '../store/lock';
import { conversationIds, projectFolder } from '../store/project';
import { openSchedules } from '.';
import { schedulesFolder } from './folder';

interface AlarmOptions {
  home: string;
  /** The first open folder, which may change. */
  root(): string | undefined;
  clock: Clock;
  /** Opens a conversation, which then fires its schedules. Throws `Locked` while another process has it. */
  open(conversation: string): void;
  report(error: unknown): void;
}

/** Opens the conversation of each durable schedule as that comes due. Returns the function that stops it. */
export function startAlarm({ home, clock, ...window }: AlarmOptions): () => void {
  let cancel = clock.after(0, ring);

  async function wake({ id, conversation }: Schedule, root: string): Promise<void> {
    const pause = (paused: string) =>
      openSchedules(schedulesFolder(home, root)).update(id, (schedule) => ({ ...schedule, paused }));
    if (!conversationIds(projectFolder(home, root)).includes(conversation))
      return pause('Its conversation was deleted');
    try {
      window.open(conversation);
    } catch (error) {
      if (error instanceof Locked) return;
      await pause('Its conversation could not be opened');
      throw error;
    }
  }

  function ring(): void {
    const [root, now] = [window.root(), clock.now()];
    const { schedules } = root ? openSchedules(schedulesFolder(home, root)).read() : { schedules: [] };
    cancel = clock.after(waitFor(schedules, now), ring);
    for (const schedule of schedules) {
      if (root && !schedule.paused && schedule.next <= now)
        wake(schedule, root).catch((error: unknown) => window.report(error));
    }
  }

  return () => cancel();
}
