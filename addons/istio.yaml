title: Istio
version: 1.30.3
repository: istio/istio
sources:
  - pilot/pkg/serviceregistry/kube/controller/controller.go
  - pilot/pkg/serviceregistry/kube/controller/endpointslice.go
  - pilot/pkg/serviceregistry/kube/controller/namespacecontroller.go
  - pilot/pkg/credentials/kube/secrets.go
  - pilot/pkg/bootstrap/server.go
  - pilot/pkg/leaderelection/leaderelection.go
  - pilot/cmd/pilot-discovery/app/cmd.go
  - manifests/charts/istio-control/istio-discovery/templates/mutatingwebhook.yaml
  - manifests/charts/istio-control/istio-discovery/templates/validatingwebhookconfiguration.yaml
leftOut: [its ambient mode]
manifests:
  - kind: MutatingWebhookConfiguration
    metadata: { name: istio-sidecar-injector }
    webhooks:
      # It stands for all four, of which a pod matches one at most.
      - name: namespace.sidecar-injector.istio.io
        clientConfig: &service { service: { namespace: istio-system, name: istiod } }
        failurePolicy: Fail
        rules: [{ operations: [CREATE], apiGroups: [''], resources: [pods] }]
        namespaceSelector: { matchLabels: { istio-injection: enabled } }
  - kind: ValidatingWebhookConfiguration
    metadata: { name: istio-validator-istio-system }
    webhooks:
      - name: rev.validation.istio.io
        clientConfig: *service
        failurePolicy: Fail # istiod sets this once it is ready.
        rules:
          - operations: [CREATE, UPDATE]
            apiGroups: [security.istio.io, networking.istio.io, telemetry.istio.io, extensions.istio.io]
            resources: ['*']
        objectSelector: { matchLabels: { istio.io/rev: default } }
resources:
  # Every count and size is an estimate.
  virtualservices.networking.istio.io: { objects: &routes { per: nodes, times: 0.2, least: 10 } }
  destinationrules.networking.istio.io: { objects: *routes }
  gateways.networking.istio.io: { objects: 10 }
  authorizationpolicies.security.istio.io: { objects: *routes }
clients:
  # Every replica watches and serves, and one that loses an election goes on.
  - name: istiod
    recognizedBy: { image: 'istio[\w-]*[/-]pilot', program: '^pilot-discovery$' }
    replicas: 2 # An estimate.
    user: system:serviceaccount:istio-system:istiod
    serves: istio-system/istiod
    qps: 80
    burst: 160
    informers:
      - { resource: pods, fieldSelector: status.phase!=Failed, matches: 100% }
      - services
      - endpointslices
      - nodes
      - namespaces
      - resource: secrets
        fieldSelector: type!=helm.sh/release.v1,type!=kubernetes.io/service-account-token
        matches: 50% # An estimate.
      - { resource: configmaps, fieldSelector: metadata.name=istio-ca-root-cert }
      # An estimate of which of its own kinds matter.
      - virtualservices.networking.istio.io
      - destinationrules.networking.istio.io
      - gateways.networking.istio.io
      - authorizationpolicies.security.istio.io
