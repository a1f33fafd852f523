import { harness } from '../../support/harness.mjs';

export const done = [{ say: 'Done.' }];

/** Files whose names start with `~/` go to the home folder. An object is written as JSON. */
export async function withFiles(files = {}, options = {}) {
  const reins = await harness(options);
  const put = (name, content) =>
    reins.put(
      name.replace(/^~/, reins.home),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  for (const [name, content] of Object.entries(files)) put(name, content);
  return Object.assign(reins, {
    write: put,
    /** Types a message, and waits for all that comes of it. */
    async type(text, steps = done) {
      reins.api.play(steps);
      await reins.session.composer.submit({ text });
      await reins.conversation.idle();
      await reins.session.knowledge.settled();
      return reins.entries('end').at(-1);
    },
    page: async (text) => (await reins.session.composer.submit({ text }))(),
    items: async (text) => (await reins.page(text)).sections.flatMap(({ items }) => items),
    press: ({ command, args = '' }) => reins.type(`/${command} ${args}`, []),
    notices: () => reins.entries('notice').map(({ notice }) => notice),
    said: () =>
      reins
        .notices()
        .map(({ text }) => text)
        .join('\n'),
    /** All the text of the latest request's messages. */
    sent: () =>
      reins.api.requests
        .at(-1)
        .messages.flatMap(({ content }) => content)
        .flatMap((block) => block.content ?? block)
        .map((block) => block.text ?? block)
        .filter((text) => typeof text === 'string')
        .join('\n'),
    async compact() {
      reins.api.play([{ say: '<summary>Work so far.</summary>' }]);
      reins.session.endurance.compact();
      await reins.conversation.idle();
    },
  });
}
