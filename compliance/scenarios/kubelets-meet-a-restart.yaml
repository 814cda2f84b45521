# A first fill, which the kubelets meet unless readiness waits for it.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - type: restart-apiserver
    servers: all
    graceful: false
    downSeconds: 1
    extraFillSeconds: 10
    bySize: true
  - { type: restart-clients, client: kubelet }
cluster:
  name: kubelets-meet-a-restart
  kubernetesVersion: '1.37'
  nodes: 30
  apiServers: { count: 1, bypassBalancer: [] }
  resources: { pods: { objects: 3000 } }
