# crd-heavy.yaml with its devices behind an aggregated API server, so that they no longer fill the core etcd.
# The model gives that server's own store no quota.
apiVersion: stampede/v1
kind: Cluster
name: crd-heavy-aggregated
kubernetesVersion: '1.37'
nodes: 100
apiServers:
  cpu: 16
  memory: 64Gi
etcd:
  version: '3.6.5'
  cpu: 8
  memory: 32Gi
  flags:
    quota-backend-bytes: 8589934592
resources:
  devices.iot.example.com:
    objects: 2000000
    objectSize: 2Ki
    writesPerSecond: 10
    createsPerSecond: 1
    servedBy: aggregated
  # Forty small types, as a cloud provider's operator installs them.
  providers-*.cloud.example.com: { types: 40, objects: 50, objectSize: 4Ki }
clients:
  - name: device-operator
    profile: controller-runtime
    user: system:serviceaccount:iot:operator
    leaderElection: true
    informers:
      - resource: devices.iot.example.com
        labelSelector: state=enrolling
        matches: 0.1%
        reconcile: { verb: patch, subresource: status, workers: 4 }
  - name: cloud-operator
    profile: controller-runtime
    user: system:serviceaccount:cloud:operator
    leaderElection: true
    informers:
      - { resource: providers-*.cloud.example.com }
