// One process of a race: it takes and completes tasks until none is left, and writes down when it works on which.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openTasks } from '../../../src/extension/adapters/tasks/index.ts';
import { claimNext, update } from '../../../src/extension/features/tasks/graph.ts';

const [folder, name] = process.argv.slice(2);
const store = openTasks(join(folder, 'tasks'));
const who = { name, conversation: name, agent: 'a1' };
const note = (what, id) => fs.appendFileSync(join(folder, 'trace'), `${what} ${id} ${name}\n`);

async function race() {
  for (;;) {
    const task = await store.change((tasks) => claimNext(who, true, tasks));
    if (task) {
      note('begin', task.id);
      await sleep(3);
      note('end', task.id);
      await store.change((tasks) => update(task.id, { status: 'completed' }, who, tasks));
    } else if ([...store.all().values()].every(({ status }) => status === 'completed')) return;
    else await sleep(10);
  }
}
void race();
