/**
 * Pastes or drops onto `target`, and resolves to whether the browser may go on to insert the text.
 * `texts` maps a type to a text and how often it is repeated. A file has `base64` content, or `size` zero bytes.
 */
export const transfer = (target, kind, { texts = {}, files = [] }) =>
  target.evaluate(
    (element, given) => {
      const data = new DataTransfer();
      for (const [type, [text, times = 1]] of Object.entries(given.texts)) data.setData(type, text.repeat(times));
      for (const { name, type, base64, size } of given.files) {
        const bytes = size ? new Uint8Array(size) : Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
        data.items.add(new File([bytes], name, { type }));
      }
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      return element.dispatchEvent(new (given.kind === 'paste' ? ClipboardEvent : DragEvent)(given.kind, init));
    },
    { kind, texts, files },
  );
