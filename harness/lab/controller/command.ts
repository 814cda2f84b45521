/** Runs the user's commands so that the only cluster they know of is the one that we give them. */
import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { LOOPBACK } from '../servers/loopback.ts';
import type { Child, Workspace } from '../servers/workspace.ts';

export interface Launcher {
  start(command: readonly string[]): Child;
  /** Ends it with its children, even those that left its process group. */
  stop(child: Child): Promise<void>;
  /** The process that holds a connection, behind any wrappers. Only Linux tells. */
  connected(): { command: string[]; folder: string } | undefined;
}

const CLUSTER_VARIABLES = /^(KUBERNETES_|KUBE_|K8S_AUTH_|HELM_KUBE|KUBECONFIG$|KUBECACHEDIR$)/;

/** The marks of the commands that run. A second Ctrl-C ends this process before `stop` is called. */
const running = new Set<string>();
process.on('exit', () => [...running].flatMap(heirsOf).forEach(kill));

export function createLauncher(
  workspace: Workspace,
  name: string,
  kubeconfig: string,
  stateFolder: string,
): Launcher {
  const home = path.join(workspace.folder, `${name}-home`);
  const file = path.join(home, '.kube', 'config');
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, kubeconfig, { mode: 0o600 });
  // Many programs read ~/.kube/config whatever KUBECONFIG says. Toolchains still need the rest of the home.
  for (const entry of entriesOf(homedir())) {
    if (entry !== '.kube') symlinkSync(path.join(homedir(), entry), path.join(home, entry));
  }
  const inherited = Object.entries(process.env).filter(([variable]) => !CLUSTER_VARIABLES.test(variable));
  const direct = [process.env.no_proxy || process.env.NO_PROXY, LOOPBACK].filter(Boolean).join(',');
  const env = {
    ...Object.fromEntries(inherited),
    HOME: home,
    KUBECONFIG: file,
    STAMPEDE_STATE_DIR: stateFolder,
    NO_PROXY: direct,
    no_proxy: direct,
  };
  const mark = `KUBECONFIG=${file}\0`;
  return {
    start([program, ...args]) {
      running.add(mark);
      return workspace.spawn(name, program, args, { env, cwd: process.cwd() });
    },
    async stop(child) {
      await child.stop();
      // To read a busy process can take long, and requests have to be stamped meanwhile.
      await Promise.all(
        processIds().map(async (pid) => {
          const environment = await readFile(`/proc/${pid}/environ`).catch(() => '');
          if (environment.includes(mark)) kill(pid);
        }),
      );
      running.delete(mark);
    },
    connected() {
      const hasSocket = (pid: number): boolean =>
        entriesOf(`/proc/${pid}/fd`).some((fd) =>
          unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith('socket:')),
        );
      // A wrapper may have sockets too, but it is older.
      const pid = heirsOf(mark).findLast(hasSocket);
      return unlessGone(() => ({
        command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').filter(Boolean),
        folder: readlinkSync(`/proc/${pid}/cwd`),
      }));
    },
  };
}

/** Only our own descendants can have inherited this variable, since the path in it is drawn for one run. */
function heirsOf(variable: string): number[] {
  return processIds().filter((pid) =>
    unlessGone(() => readFileSync(`/proc/${pid}/environ`).includes(variable)),
  );
}

function processIds(): number[] {
  return entriesOf('/proc')
    .filter((entry) => /^\d+$/.test(entry))
    .map(Number)
    .sort((one, other) => one - other);
}

function kill(pid: number): void {
  unlessGone(() => process.kill(pid, 'SIGKILL'));
}

function entriesOf(folder: string): string[] {
  return unlessGone(() => readdirSync(folder)) ?? [];
}

/** Undefined for what has gone, or is another user's. */
function unlessGone<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
