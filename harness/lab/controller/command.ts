/** Runs the user's commands so that the only cluster they know of is the one that we give them. */
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { LOOPBACK } from '../servers/loopback.ts';
import type { Child, Workspace } from '../servers/workspace.ts';

export interface Launcher {
  start(command: readonly string[]): Child;
  /** Ends it with its children, even those that left its process group. */
  stop(child: Child): Promise<void>;
}

const CLUSTER_VARIABLES = /^(KUBERNETES_|KUBE_|K8S_AUTH_|HELM_KUBE|KUBECONFIG$|KUBECACHEDIR$)/;

export function createLauncher(workspace: Workspace, name: string, kubeconfig: string): Launcher {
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
    NO_PROXY: direct,
    no_proxy: direct,
  };
  const killHeirs = (): void => killHeirsOf(`KUBECONFIG=${file}\0`);
  return {
    start([program, ...args]) {
      // A second Ctrl-C ends this process before `stop` is called.
      process.on('exit', killHeirs);
      return workspace.spawn(name, program, args, { env, cwd: process.cwd() });
    },
    async stop(child) {
      await child.stop();
      killHeirs();
      process.off('exit', killHeirs);
    },
  };
}

/** Only our own descendants can have inherited this variable, since the path in it is drawn for one run. */
function killHeirsOf(variable: string): void {
  for (const pid of entriesOf('/proc').filter((entry) => /^\d+$/.test(entry))) {
    try {
      if (readFileSync(`/proc/${pid}/environ`).includes(variable)) process.kill(Number(pid), 'SIGKILL');
    } catch {
      // It has gone, or is another user's.
    }
  }
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
