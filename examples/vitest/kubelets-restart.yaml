# On 1.30, kubelets that start while the pod cache is warming each make etcd scan every pod.
apiVersion: stampede/v1
kind: Scenario
violates: bounded-etcd-load
seed: 1
commands:
  - { type: reinitialize-cache, resource: pods, servers: all, extraFillSeconds: 20 }
  - { type: restart-clients, client: kubelet }
cluster:
  kubernetesVersion: '1.30'
  nodes: 60
  resources:
    pods: { objects: 1500, writesPerSecond: 1 }
