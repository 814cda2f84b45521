/** Real controllers. Kubernetes' own have no port open. */
import path from 'node:path';
import { quoteShell } from '../../../../text/escape.ts';
import { assetsOf } from '../../servers/testing/servers.ts';

function component(assets: string, name: string, flags: string[]) {
  return [
    'sh',
    '-c',
    `exec ${quoteShell(path.join(assets, name))} --secure-port=0 --kubeconfig="$KUBECONFIG" ${flags.join(' ')}`,
  ];
}

export function scheduler(assets: string, ...flags: string[]) {
  return component(assets, 'kube-scheduler', flags);
}

/** Left to itself it makes a folder for volume plugins under /usr. */
export function controllerManager(assets: string, ...controllers: string[]) {
  const flags = ['--flex-volume-plugin-dir="$STAMPEDE_STATE_DIR"', `--controllers=${controllers.join(',')}`];
  return component(assets, 'kube-controller-manager', flags);
}

/** It finds targets in these roles and drops them all, so it scrapes nothing. Its page is on loopback. */
export function prometheus(...roles: string[]) {
  const job = {
    job_name: 'lab',
    kubernetes_sd_configs: roles.map((role) => ({ role, kubeconfig_file: 'config' })),
    relabel_configs: [{ action: 'drop', source_labels: ['__address__'] }],
  };
  // It looks for `kubeconfig_file` beside its own configuration.
  const file = '"$HOME/.kube/prometheus.json"';
  const flags = `--config.file=${file} --storage.tsdb.path="$STAMPEDE_STATE_DIR" --web.listen-address=127.0.0.1:0`;
  const program = quoteShell(path.join(assetsOf('prometheus'), 'prometheus'));
  return [
    'sh',
    '-c',
    `echo ${quoteShell(JSON.stringify({ scrape_configs: [job] }))} > ${file} && exec ${program} ${flags}`,
  ];
}
