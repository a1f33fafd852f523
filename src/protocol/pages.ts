// What a slash command can show. The panel draws it and the command line prints it, so a feature needs no view.

/** A button that runs `/command args` as if the person had typed it. Only Reins makes these, never a model. */
export interface Action {
  label: string;
  command: string;
  args?: string;
  /** Asks the person for a text with this prompt first, and adds it to `args` after a space. */
  ask?: string;
}

export interface PageItem {
  label: string;
  /** One line beside or under the label. */
  detail?: string;
  state?: 'ok' | 'warning' | 'error' | 'busy' | 'off';
  /** Makes the label a link to this file. */
  file?: { path: string; line?: number };
  /** Plain text to unfold, such as a log. */
  text?: string;
  actions?: Action[];
}

export interface PageSection {
  title?: string;
  /** Shown in place of the items when there are none. */
  empty?: string;
  items: PageItem[];
}

export interface Page {
  title: string;
  intro?: string;
  actions?: Action[];
  sections: PageSection[];
}
