title: Fluent Bit
version: 5.1.1
repository: fluent/fluent-bit
sources:
  - plugins/filter_kubernetes/kube_meta.c
  - plugins/filter_kubernetes/kube_meta.h
  - plugins/filter_kubernetes/kubernetes.c
leftOut: [its get of every pod on its node after a restart]
clients:
  # It watches nothing. It gets each pod once, at the pod's first log line, unless Use_Kubelet is on.
  - name: fluent-bit
    recognizedBy: { image: 'fluent-bit', program: '^Fluent-Bit$' }
    replicas: per-node
    user: system:serviceaccount:logging:fluent-bit
    profile:
      requests: { repeats: 0, qps: -1, http2: false }
    polls:
      # A list of one pod stands for the get. The interval is an estimate.
      - { resource: pods, namespace: default, fieldSelector: 'metadata.name=pod-$(INDEX)', interval: 10m }
