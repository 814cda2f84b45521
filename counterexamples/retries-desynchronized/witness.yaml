# Agents whose backoff has no jitter.
apiVersion: stampede/v1
kind: Cluster
name: retries-desynchronized
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 12
    profile: no-jitter
    informers: [{ resource: pods }]
commands: { only: [deny, missing-resource, restart-clients] }
