title: Vector
version: 0.57.0, with kube-rs 3.0.1
repository: vectordotdev/vector
sources:
  - src/sources/kubernetes_logs/mod.rs
  - kube-rs/kube/kube-runtime/src/watcher.rs
  - kube-rs/kube/kube-runtime/src/utils/stream_backoff.rs
  - kube-rs/kube/kube-core/src/params.rs
  - kube-rs/kube/kube-client/src/config/mod.rs
clients:
  - name: vector
    recognizedBy: { image: 'vector', program: '^vector$' }
    replicas: per-node
    user: system:serviceaccount:vector:vector
    profile:
      requests: { repeats: 0, qps: -1, http2: false, pingTimeout: 0s } # HTTP/1.1 is an estimate.
      informer:
        start: list
        # With use_apiserver_cache, both are { resourceVersion: '0', limit: 0 }.
        firstList: { resourceVersion: '', limit: 500 }
        relist: { resourceVersion: '', limit: 500 }
        watchTimeout: { min: 290s, max: 290s }
        silenceTimeout: 295s
        shortWatch: 0s
        backoffResetOn: event
        reactions:
          # The event with which each list begins counts as a success.
          - { places: [list], action: retry, wait: backoff, resetsBackoff: true }
          - { faults: [410], action: relist, wait: backoff }
          - { action: resume, wait: backoff }
    informers:
      - resource: pods
        fieldSelector: spec.nodeName=$(NODE_NAME)
        labelSelector: vector.dev/exclude!=true
        matches: 100%
      - { resource: nodes, fieldSelector: 'metadata.name=$(NODE_NAME)' }
      - { resource: namespaces, labelSelector: vector.dev/exclude!=true, matches: 100% }
