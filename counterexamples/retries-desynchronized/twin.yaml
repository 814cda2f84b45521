# client-go draws each wait at random. It does not after Retry-After, which these faults do not send.
apiVersion: stampede/v1
kind: Cluster
name: retries-desynchronized
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 12
    profile: client-go
    informers: [{ resource: pods }]
commands: { only: [deny, missing-resource, restart-clients] }
