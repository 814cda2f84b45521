title: Calico
version: 3.32.1
repository: projectcalico/calico
sources:
  - libcalico-go/lib/backend/syncersv1/felixsyncer/felixsyncerv1.go
  - libcalico-go/lib/backend/watchersyncer/watchercache.go
  - libcalico-go/lib/backend/k8s/client.go
  - kube-controllers/cmd/kube-controllers/main.go
  - manifests/calico-typha.yaml
leftOut: ['calico-node, which is taken to watch through Typha']
resources:
  # Every count and size is an estimate. The first stands for the small kinds: settings, pools, tiers and sets.
  settings-*.crd.projectcalico.org: { types: 12, objects: 2, objectSize: 1Ki, scope: Cluster }
  networkpolicies.crd.projectcalico.org: {}
  globalnetworkpolicies.crd.projectcalico.org: { objects: 10, scope: Cluster }
  ipamblocks.crd.projectcalico.org: { objects: { per: nodes }, objectSize: 8Ki, scope: Cluster }
clients:
  # Without Typha, each calico-node watches all this itself: set replicas to per-node.
  - name: calico-typha
    recognizedBy: { image: 'calico[/-]typha', program: '^calico-typha$', unseenReplicas: per-node }
    replicas: { per: nodes, times: 0.005, least: 3 }
    user: system:serviceaccount:kube-system:calico-node
    profile:
      requests: { burst: 100 }
      informer:
        start: list
        relist: { resourceVersion: '0' }
        turnaround: 500ms
        reactions:
          - { places: [list], faults: [404], action: retry, wait: 30m }
          - { places: [list], action: retry, wait: 1s }
          - { faults: [410, version-too-large], action: relist }
          - { faults: [429, refused], action: resume }
          - { action: resume, times: 4 }
          - { action: relist }
    informers:
      - pods
      - nodes
      - namespaces # With service accounts, these are its profiles.
      - serviceaccounts
      - services
      - endpointslices
      - networkpolicies
      - networkpolicies.crd.projectcalico.org
      - globalnetworkpolicies.crd.projectcalico.org
      - settings-*.crd.projectcalico.org
  - name: calico-kube-controllers
    recognizedBy: { image: 'calico[/-]kube-controllers', program: '^kube-controllers$' }
    user: system:serviceaccount:kube-system:calico-kube-controllers
    informers: [pods, nodes, services, namespaces, ipamblocks.crd.projectcalico.org]
