title: cert-manager
version: 1.21.1
repository: cert-manager/cert-manager
sources:
  - pkg/controller/context.go
  - internal/informers/core_filteredsecrets.go
  - internal/apis/config/shared/v1alpha1/defaults.go
  - internal/apis/config/controller/v1alpha1/defaults.go
  - cmd/cainjector/app/controller.go
  - pkg/controller/cainjector/setup.go
  - deploy/charts/cert-manager/templates/webhook-validating-webhook.yaml
  - deploy/charts/cert-manager/templates/webhook-mutating-webhook.yaml
  - deploy/charts/cert-manager/values.yaml
manifests:
  - kind: MutatingWebhookConfiguration
    metadata: { name: cert-manager-webhook }
    webhooks:
      - name: webhook.cert-manager.io
        clientConfig: &service { service: { namespace: cert-manager, name: cert-manager-webhook } }
        failurePolicy: Fail
        timeoutSeconds: 30
        rules: [{ operations: [CREATE], apiGroups: [cert-manager.io], resources: [certificaterequests] }]
  - kind: ValidatingWebhookConfiguration
    metadata: { name: cert-manager-webhook }
    webhooks:
      - name: webhook.cert-manager.io
        clientConfig: *service
        failurePolicy: Fail
        timeoutSeconds: 30
        rules:
          - {
              operations: [CREATE, UPDATE],
              apiGroups: [cert-manager.io, acme.cert-manager.io],
              resources: ['*/*'],
            }
        namespaceSelector:
          matchExpressions: [{ key: cert-manager.io/disable-validation, operator: NotIn, values: ['true'] }]
resources:
  # Every count and size is an estimate.
  certificates.cert-manager.io: { objects: &certificates { per: pods, times: 0.015, least: 10 } }
  certificaterequests.cert-manager.io: { objects: *certificates, objectSize: 8Ki }
  issuers.cert-manager.io: { objects: 10 }
  clusterissuers.cert-manager.io: { objects: 2, scope: Cluster }
  orders.acme.cert-manager.io: { objects: *certificates, objectSize: 8Ki }
  challenges.acme.cert-manager.io: { objects: 0 }
clients:
  - name: cert-manager
    recognizedBy:
      { image: 'cert-manager-controller', program: '^(cert-manager(?!-(cainjector|webhook))|controller$)' }
    user: system:serviceaccount:cert-manager:cert-manager
    leaderElection: true
    qps: -1 # Where flow control is on.
    profile:
      leaderElection: &lease { leaseDuration: 60s, renewDeadline: 40s, retryPeriod: 15s }
    informers:
      # The shares are estimates. Of other people's Secrets it takes only the metadata, and is charged for whole objects.
      - { resource: secrets, labelSelector: controller.cert-manager.io/fao=true, matches: 5% }
      - { resource: secrets, labelSelector: '!controller.cert-manager.io/fao', matches: 95% }
      - ingresses
      - certificates.cert-manager.io
      - certificaterequests.cert-manager.io
      - issuers.cert-manager.io
      - clusterissuers.cert-manager.io
      - orders.acme.cert-manager.io
      - challenges.acme.cert-manager.io
  - name: cert-manager-cainjector
    recognizedBy: { image: 'cert-manager-cainjector', program: '^(cert-manager-)?cainjector$' }
    user: system:serviceaccount:cert-manager:cert-manager-cainjector
    leaderElection: true
    profile: { extends: controller-runtime, leaderElection: *lease }
    informers: [secrets, certificates.cert-manager.io]
  - name: cert-manager-webhook
    recognizedBy: { image: 'cert-manager-webhook' }
    user: system:serviceaccount:cert-manager:cert-manager-webhook
    serves: cert-manager/cert-manager-webhook
    informers:
      # An estimate: the Secret of its own authority.
      - { resource: secrets, namespace: cert-manager, fieldSelector: metadata.name=cert-manager-webhook-ca }
