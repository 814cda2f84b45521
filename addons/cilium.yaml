title: Cilium
version: unpinned # Each source is a stored version of its own.
repository: cilium/cilium
sources:
  - daemon/k8s/resources.go at 001f31fe
  - daemon/k8s/pods.go at 0d5c1d72
  - pkg/k8s/watchers/watcher.go at 000bcca2
  - operator/k8s/resources.go at 037480ab
  - pkg/defaults/defaults.go
  - Documentation/cmdref/cilium-operator-generic.md at 00e7447f
leftOut: [its CiliumEndpointSlices and key-value store]
resources:
  # Every count, size and rate is an estimate. An endpoint is written about once for three writes of its pod.
  ciliumendpoints.cilium.io:
    objects: { per: pods }
    objectSize: 2Ki
    writesPerSecond: { per: podWrites, times: 0.33 }
  ciliumidentities.cilium.io: { objects: { per: pods, times: 0.15 }, objectSize: 1Ki, scope: Cluster }
  ciliumnodes.cilium.io: { objects: { per: nodes }, objectSize: 3Ki, scope: Cluster }
  ciliumnetworkpolicies.cilium.io: {}
  ciliumclusterwidenetworkpolicies.cilium.io: { objects: 10, scope: Cluster }
  ciliumcidrgroups.cilium.io: { objects: 0, scope: Cluster }
clients:
  - name: cilium-agent
    recognizedBy: { image: 'cilium', program: '^cilium-agent$' }
    replicas: per-node
    user: system:serviceaccount:kube-system:cilium
    qps: 10
    burst: 20
    profile: { process: { cacheSyncTimeout: 3m } }
    informers:
      - { resource: pods, fieldSelector: 'spec.nodeName=$(NODE_NAME)' }
      - { resource: nodes, fieldSelector: 'metadata.name=$(NODE_NAME)' }
      - { resource: ciliumnodes.cilium.io, fieldSelector: 'metadata.name=$(NODE_NAME)' }
      - ciliumnodes.cilium.io
      - ciliumendpoints.cilium.io
      - ciliumidentities.cilium.io
      - ciliumnetworkpolicies.cilium.io
      - ciliumclusterwidenetworkpolicies.cilium.io
      - ciliumcidrgroups.cilium.io
      - networkpolicies
      - endpointslices
      - services # An estimate: its watch is in a file that was not read.
      - namespaces # The same.
  - name: cilium-operator
    recognizedBy: { image: 'operator-(generic|aws|azure|alibabacloud)', program: '^cilium-operator' }
    replicas: 2 # An estimate.
    user: system:serviceaccount:kube-system:cilium-operator
    leaderElection: true
    informers:
      - pods
      - services
      - endpointslices
      - namespaces
      - ciliumnodes.cilium.io
      - ciliumendpoints.cilium.io
      - ciliumidentities.cilium.io
      - ciliumnetworkpolicies.cilium.io
      - ciliumclusterwidenetworkpolicies.cilium.io
