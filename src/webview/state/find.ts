import { cell } from './cell';

/** Rises each time the person asks for the find bar. Zero while that is closed. */
export const findRequests = cell(0);

export const openFind = () => findRequests.set(findRequests.get() + 1);

/** The match to show: a row, and which occurrence in it. Negative numbers count from the row's end. */
export const sought = cell<{ query: string; row: string; nth: number } | null>(null);
