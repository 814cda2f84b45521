# The operator tries for a minute.
apiVersion: stampede/v1
kind: Cluster
name: leaders-keep-leases
kubernetesVersion: '1.34'
nodes: 3
apiServers: { count: 1 }
clients:
  - name: operator
    profile:
      extends: controller-runtime
      leaderElection: { leaseDuration: 65s, renewDeadline: 60s }
    leaderElection: true
    informers: [{ resource: nodes }]
commands: { only: [restart-apiserver] }
