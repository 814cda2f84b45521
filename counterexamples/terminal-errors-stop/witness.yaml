# An agent that answers 403 with another attempt every half second.
apiVersion: stampede/v1
kind: Cluster
name: terminal-errors-stop
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: retries-forbidden
    informers: [{ resource: pods }]
commands: { only: [deny, drop-watches, restart-clients] }
