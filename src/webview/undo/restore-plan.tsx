import { useEffect, useState } from 'react';
import { count } from '../../protocol/format';
import type { RestorePreview } from '../../protocol/undo';
import { post } from '../state/host';
import { store, usePanel } from '../state/panel';
import { Callout, Icon, Link } from '../ui/controls';
import { ShortList } from '../ui/short-list';
import { FileName } from './file-name';

/** Deletions first, since those are what a person most needs to see. */
const ACTIONS = {
  delete: { icon: 'diff-removed', look: 'deleted', word: 'Delete' },
  change: { icon: 'diff-modified', look: 'changed', word: 'Change' },
  create: { icon: 'diff-added', look: 'created', word: 'Bring back' },
};
const ORDER = Object.keys(ACTIONS);

/** Asks again whenever the files may have changed. An answer from before the question is never shown. */
export function usePreview(message: number, overwrite: boolean, wanted: boolean): RestorePreview | undefined {
  const [changes, status] = [usePanel('changes'), usePanel('status')];
  const [answer, setAnswer] = useState<{ overwrite: boolean; preview: RestorePreview }>();
  useEffect(() => {
    if (!wanted) return undefined;
    const old = store.answers.get().restorePreview;
    post({ type: 'previewRestore', message, overwrite });
    return store.answers.subscribe(() => {
      const now = store.answers.get().restorePreview;
      if (now !== old && now?.message === message) setAnswer(now);
    });
  }, [wanted, message, overwrite, changes, status]);
  return answer?.overwrite === overwrite ? answer.preview : undefined;
}

export function RestorePlan({ preview: { steps, refused } }: { preview: RestorePreview }) {
  const sorted = steps.toSorted((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
  return (
    <>
      {steps.length === 0 ? (
        <small>No file would change.</small>
      ) : (
        <div className="tray">
          <ShortList items={sorted} keyOf={(step) => step.path}>
            {({ path, action, unsaved }) => (
              <div className={`tray-line file-line ${ACTIONS[action].look}`}>
                <Icon name={ACTIONS[action].icon} />
                <FileName path={path} />
                <span className="muted">{ACTIONS[action].word + (unsaved ? ', unsaved' : '')}</span>
              </div>
            )}
          </ShortList>
        </div>
      )}
      {refused.length > 0 && (
        <>
          <Callout level="warning">
            {count(refused.length, 'file')} will not be restored.{' '}
            <Link title="Show checkpoints" onOpen={() => post({ type: 'showCheckpoints' })}>
              What is covered
            </Link>
          </Callout>
          <div className="tray">
            <ShortList items={refused} keyOf={({ path }) => path}>
              {({ path, reason }) => (
                <div className="refused">
                  <FileName path={path} />
                  <small>{reason}</small>
                </div>
              )}
            </ShortList>
          </div>
        </>
      )}
    </>
  );
}
