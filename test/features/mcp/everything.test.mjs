// Against the protocol's reference server.
import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { everything, freePort, serveEverything, via, withServers } from './support.mjs';

const slow = (duration, steps) => via('mcp__all__trigger-long-running-operation', { duration, steps });

test('tools, images, resources, prompts and progress work over stdio', async () => {
  const reins = await withServers({ all: everything });
  const progress = [];
  reins.conversation.log.listen({ live: (event) => event.type === 'output' && progress.push(event.text) });
  const [found, sum, image, wrong, structured, waited, listed] = await reins.call(
    call('ToolSearch', { query: 'sum of two numbers' }),
    via('mcp__all__get-sum', { a: 2, b: 3 }),
    via('mcp__all__get-tiny-image'),
    via('mcp__all__get-sum', { first: 2 }),
    via('mcp__all__get-structured-content', { location: 'Chicago' }),
    slow(0.3, 2),
    via('ListMcpResourcesTool'),
  );
  expect(JSON.parse(found.text.split('\n')[0])).toMatchObject({
    name: 'mcp__all__get-sum',
    input_schema: { required: ['a', 'b'] },
  });
  expect(found.text).toContain('<untrusted source="MCP server all"');
  expect(sum.text).toContain('is 5');
  expect(image.content.map(({ type }) => type)).toContain('image');
  expect(wrong).toMatchObject({ isError: true, text: expect.stringContaining('"input_schema"') });
  expect(structured.text).toContain('temperature');
  expect(waited.isError).toBe(false);
  expect(progress).toContain('1 of 2\n');
  expect(listed.text).toContain('demo://resource/dynamic/text/{resourceId}');

  const [read] = await reins.call(via('ReadMcpResourceTool', { server: 'all', uri: 'demo://resource/dynamic/text/7' }));
  expect(read.text).toContain('Resource 7');

  const { composer } = reins.session;
  const say = async (draft) => {
    reins.api.play([{ say: 'Yes.' }]);
    await composer.submit(draft);
    await reins.finish();
    return JSON.stringify(reins.api.requests.at(-1).messages.at(-1));
  };
  expect(await say({ text: '/mcp__all__args-prompt "San Jose" state=CA' })).toContain('San Jose, CA');
  await expect(composer.submit({ text: '/mcp__all__args-prompt' })).rejects.toThrow('needs a value for city');
  expect(await say({ text: 'What is in @all:demo://resource/dynamic/text/9?' })).toContain('Resource 9:');
  const { attachment } = composer.mentions().find(({ label }) => label.endsWith('architecture.md'));
  expect(await say({ text: 'Read it', attachments: [attachment] })).toContain('Architecture');
});

test('a form is put to the person, and a wrong answer is asked again, and a page opens only after a yes', async () => {
  const opened = [];
  const reins = await withServers({ all: everything }, { host: { openUrl: (url) => void opened.push(url) } });
  reins.start([{ calls: [via('mcp__all__trigger-elicitation-request')] }, { say: 'Done.' }]);
  await expect.poll(() => reins.conversation.approvals.pending.length).toBe(1);
  const [{ request }] = await reins.proposals();
  expect(request.questions[0].question).toContain('The MCP server all asks');
  const given = { String: 'Ada', Boolean: 'Yes', Integer: '1.5', 'Untitled Multiple Select Enum': 'Piano, Drums' };
  await reins.answer({ kind: 'reply', answers: request.questions.map(({ header }) => given[header] ?? 'Leave empty') });
  const again = await reins.answer({ kind: 'reply', answers: ['7'] });
  expect(again.request.questions).toMatchObject([
    { header: 'Integer', question: expect.stringContaining('whole number') },
  ]);
  await reins.finish();
  expect(JSON.parse(reins.api.results()[0].text.split('Raw result: ')[1])).toEqual({
    action: 'accept',
    content: { name: 'Ada', check: true, integer: 7, untitledMultipleSelectEnum: ['Piano', 'Drums'] },
  });

  const url = 'https://pay.invalid/1';
  reins.start([{ calls: [via('mcp__all__trigger-url-elicitation', { url })] }, { say: 'Done.' }]);
  expect([(await reins.proposals())[0].request.subject, opened]).toEqual([url, []]);
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  expect(opened).toEqual([url]);
});

test('over HTTP, a call ends when the server dies, and the next finds it again', async () => {
  const port = await freePort();
  const kill = await serveEverything('streamableHttp', port);
  const reins = await withServers({ all: { type: 'http', url: `http://127.0.0.1:${port}/mcp` } });
  expect((await reins.call(via('mcp__all__echo', { message: 'héllo' })))[0].text).toBe('Echo: héllo');
  reins.conversation.log.listen({ live: (event) => event.type === 'output' && kill() });
  const [lost] = await reins.call(slow(60, 600));
  expect(lost).toMatchObject({ isError: true, text: expect.stringContaining('MCP server all') });
  await serveEverything('streamableHttp', port);
  expect((await reins.call(via('mcp__all__echo', { message: 'back' })))[0].text).toBe('Echo: back');
});

test('an SSE server works by its type, and also when it is taken for the newer kind', async () => {
  const port = await freePort();
  await serveEverything('sse', port);
  const url = `http://127.0.0.1:${port}/sse`;
  const reins = await withServers({ old: { type: 'sse', url }, guessed: { url } });
  const results = await reins.call(
    via('mcp__old__echo', { message: 'a' }),
    via('mcp__guessed__echo', { message: 'b' }),
  );
  expect(results.map(({ text }) => text)).toEqual(['Echo: a', 'Echo: b']);
});
