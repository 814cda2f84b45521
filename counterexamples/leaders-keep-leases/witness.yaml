# The only apiserver takes longer to restart than the 10 s for which the operator tries to renew its lease.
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
      leaderElection: { leaseDuration: 15s, renewDeadline: 10s }
    leaderElection: true
    informers: [{ resource: nodes }]
commands: { only: [restart-apiserver] }
