# client-go resumes from its last version.
apiVersion: stampede/v1
kind: Cluster
name: watches-resume
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: client-go
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
