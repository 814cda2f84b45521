# From 1.34 the apiserver's probes check the events etcd too, so losing it takes every server out of
# service.
apiVersion: stampede/v1
kind: Cluster
name: events-isolated
kubernetesVersion: '1.34'
nodes: 3
apiServers:
  flags: { etcd-servers-overrides: '/events#https://etcd-events.example.com:2379' }
commands: { only: [etcd-outage] }
