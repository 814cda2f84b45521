# Up to 1.33 they check only core etcd.
apiVersion: stampede/v1
kind: Cluster
name: events-isolated
kubernetesVersion: '1.33'
nodes: 3
apiServers:
  flags: { etcd-servers-overrides: '/events#https://etcd-events.example.com:2379' }
commands: { only: [etcd-outage] }
