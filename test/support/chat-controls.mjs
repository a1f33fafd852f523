/** What a person does in the chat. */
export function chatControls({ chat }) {
  const composer = chat.getByRole('textbox', { name: 'Message' });
  const button = (name, within = chat) => within.getByRole('button', { name, exact: true });
  const card = (name) => chat.getByRole('group', { name });
  return {
    composer,
    button,
    card,
    answer: (name, label) => button(label, card(name)).click(),
    shown: (text) => chat.getByText(text).first().waitFor(),
    async send(text) {
      await composer.fill(text);
      await composer.press('Enter');
    },
  };
}
