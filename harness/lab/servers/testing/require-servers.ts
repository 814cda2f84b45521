import { findPrograms } from '../programs.ts';
import { assetsOf, LIVE_RELEASES } from './servers.ts';

/** Fails the live tests once and clearly, before any of them starts. */
export default function requireServers() {
  for (const release of LIVE_RELEASES) {
    findPrograms(['etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager'], assetsOf(release));
  }
}
