import { useState, type DragEvent } from 'react';
import { post } from '../state/host';
import { attachFiles } from './intake';

/** The editor's own list names every dragged file, and the standard one only the first. */
const URI_LISTS = ['application/vnd.code.uri-list', 'text/uri-list'];

const holdsFiles = ({ dataTransfer }: DragEvent) =>
  dataTransfer.types.some((type) => type === 'Files' || URI_LISTS.includes(type));

/** `target` goes on the element that takes files. Dragged text is left to the text boxes. */
export function useDrop() {
  const [hovering, setHovering] = useState(false);

  function onDragOver(event: DragEvent) {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    // The editor listens on the window, and would take the drag away to open the file.
    event.stopPropagation();
    setHovering(true);
  }

  function onDrop(event: DragEvent) {
    setHovering(false);
    if (!holdsFiles(event)) return;
    event.preventDefault();
    const list = URI_LISTS.map((type) => event.dataTransfer.getData(type)).find(Boolean) ?? '';
    const uris = list.split(/\r?\n/).filter((line) => line && !line.startsWith('#'));
    const files = [...event.dataTransfer.files];
    if (files.length > 0) void attachFiles(files);
    else if (uris.length > 0) post({ type: 'drop', uris });
  }

  return { hovering, target: { onDragEnter: onDragOver, onDragOver, onDrop, onDragLeave: () => setHovering(false) } };
}
