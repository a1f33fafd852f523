import { readFile } from 'node:fs/promises';

/** The address to reach a listener at, by how the kernel writes the one that it is bound to. */
const REACHABLE: Record<string, string> = {
  '00000000': '127.0.0.1',
  '0100007F': '127.0.0.1',
  '0000000000000000FFFF00000100007F': '127.0.0.1',
  '00000000000000000000000000000000': '[::1]',
  '00000000000000000000000001000000': '[::1]',
};

/** The TCP ports that listen on loopback in a Linux process's network, each with its address. */
export async function listeningPorts(pid: number | 'self'): Promise<Map<number, string>> {
  const tables = ['tcp6', 'tcp'].map((name) => readFile(`/proc/${pid}/net/${name}`, 'latin1').catch(() => ''));
  const ports = new Map<number, string>();
  for (const [, bound = '', port = ''] of (await Promise.all(tables)).join('').matchAll(/: (\w+):(\w+) \S+ 0A /g)) {
    const address = REACHABLE[bound];
    if (address) ports.set(Number.parseInt(port, 16), address);
  }
  return ports;
}
