# Two million custom objects in the core etcd, and one more each second. They fit its quota of 8 GiB today.
# `check` reports etcd-within-quota, with the time that is left. crd-heavy-aggregated.yaml mends that.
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
  flags:
    quota-backend-bytes: 8589934592
resources:
  devices.iot.example.com:
    objects: 2000000
    objectSize: 2Ki
    writesPerSecond: 10
    createsPerSecond: 1
    servedBy: crd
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
