# Exemption from flow control does nothing for a write that has nowhere to go.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: etcd-outage, store: core, mode: dead, seconds: 45 }]
cluster:
  name: admin-without-etcd
  kubernetesVersion: '1.37'
  nodes: 1
  clients:
    - name: admin
      user: admin
      groups: [system:masters]
      writes: [{ resource: pods, interval: 5s }]
