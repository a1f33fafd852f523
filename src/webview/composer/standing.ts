// The standing chip: the open file or its selection, which goes with each message.
import type { Attachment } from '../../protocol/attachments';
import { cell, useCell } from '../state/cell';
import { store, usePanel } from '../state/panel';

/** What the person has left out. It stays out until the editor shows something else. */
const leftOut = cell('');

const activeKey = () => JSON.stringify(store.state.get()!.activeFile);
store.state.subscribe(() => leftOut.get() && leftOut.get() !== activeKey() && leftOut.set(''));

export const leaveOut = () => leftOut.set(activeKey());

export function coversStanding(attachment: Attachment): boolean {
  const { activeFile } = store.state.get()!;
  return activeFile !== null && 'path' in activeFile && 'path' in attachment && attachment.path === activeFile.path;
}

/** There is none for a shell command, or when the person has attached that file. */
export function useStanding(text: string, attachments: Attachment[]): Attachment | null {
  const active = usePanel('activeFile');
  return useCell(leftOut) || text.startsWith('!') || attachments.some(coversStanding) ? null : active;
}
