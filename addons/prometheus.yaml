title: Prometheus
version: 3.14.0
repository: prometheus/prometheus
sources: [discovery/kubernetes/kubernetes.go]
clients:
  # An estimate: two replicas, each with the roles endpointslice and node once, over all namespaces.
  # Each further role, or set of namespaces, has informers of its own.
  - name: prometheus
    recognizedBy: { image: 'prometheus', program: '^Prometheus$' }
    replicas: 2
    user: system:serviceaccount:monitoring:prometheus
    informers: [endpointslices, services, pods, nodes]
