apiVersion: stampede/v1
kind: Cluster
name: staging
kubernetesVersion: '1.37'
nodes: 60
resources:
  pods: { objects: 1500, writesPerSecond: 1 }
  events: { createsPerSecond: 1 }
clients:
  - name: operator
    user: system:serviceaccount:ops:operator
    informers:
      - { resource: pods, labelSelector: app=web, matches: 5% }
