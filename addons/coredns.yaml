title: CoreDNS
version: 1.14.7
repository: coredns/coredns
sources: [plugin/kubernetes/controller.go, plugin/kubernetes/kubernetes.go]
clients:
  # With `pods verified` it watches every pod too.
  - name: coredns
    recognizedBy: { image: 'coredns', program: '^(CoreDNS|coredns)$' }
    replicas: { per: nodes, times: 0.02, least: 2 } # An estimate.
    user: system:serviceaccount:kube-system:coredns
    informers: [services, endpointslices, namespaces]
