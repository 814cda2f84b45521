title: Gatekeeper
version: 3.23.0
repository: open-policy-agent/gatekeeper
sources: [deploy/gatekeeper.yaml, main.go, pkg/audit/manager.go]
leftOut: [the resources that a Config has it replicate]
manifests:
  - kind: MutatingWebhookConfiguration
    metadata: { name: gatekeeper-mutating-webhook-configuration }
    webhooks:
      - name: mutation.gatekeeper.sh
        clientConfig: &service { service: { namespace: gatekeeper-system, name: gatekeeper-webhook-service } }
        failurePolicy: Ignore
        timeoutSeconds: 1
        rules: &everything [{ operations: [CREATE, UPDATE], apiGroups: ['*'], resources: ['*'] }]
        namespaceSelector: &namespaces
          matchExpressions:
            - { key: admission.gatekeeper.sh/ignore, operator: DoesNotExist }
            - &others { key: kubernetes.io/metadata.name, operator: NotIn, values: [gatekeeper-system] }
  - kind: ValidatingWebhookConfiguration
    metadata: { name: gatekeeper-validating-webhook-configuration }
    webhooks:
      - name: validation.gatekeeper.sh
        clientConfig: *service
        failurePolicy: Ignore
        timeoutSeconds: 3
        rules: *everything
        namespaceSelector: *namespaces
      - name: check-ignore-label.gatekeeper.sh
        clientConfig: *service
        failurePolicy: Fail
        timeoutSeconds: 3
        rules: [{ operations: [CREATE, UPDATE], apiGroups: [''], resources: [namespaces] }]
        namespaceSelector: { matchExpressions: [*others] }
resources:
  # Every count and size is an estimate. Each template adds a kind of constraint.
  constrainttemplates.templates.gatekeeper.sh: { objects: 10, objectSize: 8Ki, scope: Cluster }
  constraints-*.constraints.gatekeeper.sh: { types: 10, objects: 2, scope: Cluster }
clients:
  - name: gatekeeper-controller-manager
    recognizedBy: { image: 'gatekeeper', args: '--operation=webhook' }
    replicas: 3
    user: system:serviceaccount:gatekeeper-system:gatekeeper-admin
    serves: gatekeeper-system/gatekeeper-webhook-service
    profile: controller-runtime
    informers: &policies
      - namespaces # An estimate.
      - constrainttemplates.templates.gatekeeper.sh
      - constraints-*.constraints.gatekeeper.sh
  - name: gatekeeper-audit
    recognizedBy: { image: 'gatekeeper', args: '--operation=audit', program: '^gatekeeper$' }
    user: system:serviceaccount:gatekeeper-system:gatekeeper-admin
    profile: controller-runtime
    informers: *policies
    # An estimate: it lists one resource after another, and here each has a timer of its own.
    polls: [{ resource: '*', interval: 60s, limit: 500 }]
