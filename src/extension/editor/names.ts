// Names in the manifest and the window's storage that are needed before the rest of Reins has loaded.

export const CHAT_VIEW = 'reins.chat';
export const CHAT_TAB = 'reins.tab';
export const TRACE_TAB = 'reins.trace';
export const REQUEST_SCHEME = 'reins-request';

/** The conversations in which an approval waits, so that after a reload it is shown without anyone opening the chat. */
export const WAS_WAITING = 'reins.waiting';

export const KEEP_ALIVE = { retainContextWhenHidden: true };
