title: metrics-server
version: 0.9.0
repository: kubernetes-sigs/metrics-server
sources:
  - pkg/server/informer.go
  - pkg/server/config.go
  - manifests/base/apiservice.yaml
  - manifests/base/deployment.yaml
leftOut: [its APIService failing while it restarts]
manifests:
  - kind: APIService
    metadata: { name: v1beta1.metrics.k8s.io }
    spec: { group: metrics.k8s.io, service: { namespace: kube-system, name: metrics-server } }
resources:
  # The sizes are estimates.
  pods.metrics.k8s.io: { objects: { per: pods }, objectSize: 512 }
  nodes.metrics.k8s.io: { objects: { per: nodes }, objectSize: 512, scope: Cluster }
clients:
  - name: metrics-server
    recognizedBy: { image: 'metrics-server', program: '^metrics-server$' }
    user: system:serviceaccount:kube-system:metrics-server
    informers:
      # It takes only their metadata, and is charged for whole objects. The share is an estimate.
      - { resource: pods, fieldSelector: status.phase=Running, matches: 95% }
      - nodes
