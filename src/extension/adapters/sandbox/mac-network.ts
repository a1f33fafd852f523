import { once } from 'node:events';
import { type AddressInfo, type Socket, createServer } from 'node:net';

/** On macOS the sandbox shares this machine's loopback, so only the proxy is needed. */
export class MacNetwork {
  readonly #server = createServer({ allowHalfOpen: true });

  get alive(): boolean {
    return this.#server.listening;
  }

  get proxyPort(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  async open(proxy: (socket: Socket) => void): Promise<void> {
    this.#server.on('connection', (socket) => proxy(socket.on('error', () => undefined)));
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
  }

  close(): void {
    this.#server.close();
  }
}
