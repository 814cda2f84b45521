# A webhook that hangs holds each renewal for longer than a leader waits, although it fails open.
apiVersion: stampede/v1
kind: Cluster
name: webhook-blocks-leases
kubernetesVersion: '1.34'
nodes: 3
manifests:
  - kind: ValidatingWebhookConfiguration
    metadata: { name: house-rules }
    webhooks:
      - name: rules.example.com
        failurePolicy: Ignore
        timeoutSeconds: 10
        clientConfig: { service: { namespace: rules, name: rules } }
        rules: [{ operations: [UPDATE], apiGroups: [coordination.k8s.io], resources: [leases] }]
commands: { only: [webhook-outage, slow-webhook, restart-clients] }
