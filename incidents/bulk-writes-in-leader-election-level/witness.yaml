# Up to 1.33, the Endpoints writes of controllers in kube-system go to the level of the leaders' leases.
apiVersion: stampede/v1
kind: Cluster
name: bulk-writes-in-leader-election-level
kubernetesVersion: '1.33'
nodes: 2
apiServers:
  count: 1
  flags: { max-requests-inflight: 16, max-mutating-requests-inflight: 8 }
resources:
  endpoints: { objects: 100, namespaces: 1 }
manifests:
  # The default level, as it was before levels could borrow seats.
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    metadata: { name: leader-election }
    spec:
      type: Limited
      limited:
        nominalConcurrencyShares: 10
        borrowingLimitPercent: 0
        limitResponse: { type: Queue, queuing: { queues: 16, handSize: 4, queueLengthLimit: 50 } }
clients:
  - name: proxy # each of its watches makes a write hold its seat for longer
    replicas: 40
    informers: [{ resource: endpoints }]
  - name: controller
    replicas: 24
    user: system:serviceaccount:kube-system:controller-$(INDEX)
    qps: -1
    informers: [{ resource: endpoints, namespace: apps, reconcile: { workers: 15 } }]
