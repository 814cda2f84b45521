# The webhook spares its own namespace.
apiVersion: stampede/v1
kind: Cluster
name: webhooks-recover
kubernetesVersion: '1.34'
nodes: 3
apiServers: { count: 1 }
manifests:
  - kind: ValidatingWebhookConfiguration
    metadata: { name: policy }
    webhooks:
      - name: policy.example.com
        clientConfig: { service: { namespace: policy, name: policy } }
        rules: [{ operations: ['*'], apiGroups: ['*'], resources: ['*'] }]
        namespaceSelector:
          matchExpressions:
            - {
                key: kubernetes.io/metadata.name,
                operator: NotIn,
                values: [kube-system, kube-node-lease, policy],
              }
clients:
  - name: policy
    user: system:serviceaccount:policy:policy
    leaderElection: true
    serves: policy/policy
    readyOnce: leading
commands: { only: [restart-clients] }
resources:
  pods: { writesPerSecond: 1 }
