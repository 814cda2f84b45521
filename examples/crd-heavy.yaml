# Two million custom objects in the core etcd, which is more than its default quota of 2 GiB holds.
# crd-heavy-aggregated.yaml is the same cluster, mended.
apiVersion: stampede/v1
kind: Cluster
name: crd-heavy
kubernetesVersion: '1.37'
nodes: 100
apiServers:
  cpu: 16
  memory: 64Gi
etcd:
  version: '3.6.5'
  cpu: 8
  memory: 32Gi
resources:
  devices.iot.example.com: { objects: 2000000, objectSize: 2Ki, writesPerSecond: 10, servedBy: crd }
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
