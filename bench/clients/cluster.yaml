# Where a measured profile is tried in the model: one process with one informer, as it was measured,
# and the commands that come nearest to the faults that it met.
kubernetesVersion: '1.34'
nodes: 1
apiServers: { count: 1 }
resources:
  widgets.example.com: { objects: 100, writesPerSecond: 5, servedBy: crd }
clients:
  - name: measured
    informers:
      - { resource: widgets.example.com }
commands:
  only:
    [delete, drop-watches, restart-apiserver, reinitialize-cache, deny, missing-resource, failing-conversion]
