# client-go slows to one attempt in 30 to 60 s.
apiVersion: stampede/v1
kind: Cluster
name: terminal-errors-stop
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: client-go
    informers: [{ resource: pods }]
commands: { only: [deny, drop-watches, restart-clients] }
