# Each kubelet lists its own pods. If etcd serves that list, it scans every pod.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: reinitialize-cache, resource: pods, servers: all, extraFillSeconds: 10 }
  - { type: restart-clients, client: kubelet }
cluster:
  name: kubelets-meet-a-refill
  kubernetesVersion: '1.37'
  nodes: 30
  apiServers: { count: 1 }
  resources: { pods: { objects: 3000 } }
  commands: { only: [restart-apiserver, reinitialize-cache, restart-clients, drop-watches] }
