import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Confinement } from '../../core/policy';
import { bashWord } from '../../core/text/shell-words';
import { SYSTEM_PATH } from '../shell/custodian';
import { cacheSetUp, cacheVariables, npmVariables } from './caches';
import { type Blueprint, Cell } from './cell';
import { LinuxNetwork } from './linux-network';
import type { MacNetwork } from './mac-network';
import { pnpmStore } from './pnpm';
import { proxyVariables } from './proxy';
import { findTools } from './requirements';
import type { Setting } from './setting';
import { Supervisor } from './supervisor';
import { wrapOnLinux, wrapOnMac } from './wrap';

/** They choose what code runs and may lead into the workspace, so the programs that set the sandbox up never see them. */
const SET_INSIDE = /^(PATH|TMPDIR|(DY)?LD_\w+|GCONV_PATH|LOCPATH)$/;

export interface Site extends Setting {
  network: LinuxNetwork | MacNetwork;
  temporary: string;
}

export async function startCell(site: Site, blueprint: Blueprint, confinement: Confinement): Promise<Cell> {
  const { custodian, bash, cache, userHome, dist, roots, network, temporary } = site;
  const { env: personal, layout, boundary } = blueprint;
  const folder = custodian.folder();
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const bin = join(folder, 'bin');
  const standIns = pnpmStore(personal, userHome, cache, bin);
  const proxy = proxyVariables(network.proxyPort);
  const java = [personal.JAVA_TOOL_OPTIONS, proxy.java, `-Djava.io.tmpdir="${temporary}"`];
  const variables = Object.entries({
    ...personal,
    ...cacheVariables(personal, userHome, cache),
    ...npmVariables(userHome, layout.unreadable, folder),
    ...proxy.variables,
    ...(standIns.length && { PATH: `${bin}:${personal.PATH}` }),
    TMPDIR: temporary,
    JAVA_TOOL_OPTIONS: java.filter(Boolean).join(' '),
  });
  const env = { ...Object.fromEntries(variables.filter(([name]) => !SET_INSIDE.test(name))), PATH: SYSTEM_PATH };
  const late = variables.flatMap(([name, value]) => (SET_INSIDE.test(name) ? `${name}=${bashWord(value)}` : []));
  const first = Supervisor.install(bash, folder).map(bashWord).join(' ');
  const wrapping = {
    command: `export ${late.join(' ')}; ${cacheSetUp(personal, userHome)}exec ${first}`,
    layout,
    own: { writable: [temporary, cache, ...standIns.map((each) => each.folder)], readable: [folder], standIns },
    allowAllUnixSockets: confinement.unixSockets.includes('*'),
  };
  const tools = findTools(dist, roots);
  const words =
    tools && network instanceof LinuxNetwork
      ? network.enter('/bin/sh', '-c', `exec ${await wrapOnLinux(wrapping, tools)}`)
      : ['/bin/sh', '-c', await wrapOnMac(wrapping, boundary, confinement, network.proxyPort)];
  const supervisor = new Supervisor(words, { custodian, folder, env });
  try {
    await supervisor.ready;
  } catch (error) {
    await supervisor.end();
    throw error;
  }
  return new Cell(supervisor, blueprint);
}
