# The aggregated API has a priority level of its own.
apiVersion: stampede/v1
kind: Cluster
name: aggregated-isolated
kubernetesVersion: '1.34'
nodes: 3
apiServers:
  count: 1
  flags: { max-requests-inflight: 40, max-mutating-requests-inflight: 20 }
resources:
  devices.iot.example.com: { objects: 100, servedBy: aggregated }
manifests:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    metadata: { name: devices }
    spec:
      type: Limited
      limited:
        {
          nominalConcurrencyShares: 20,
          borrowingLimitPercent: 0,
          limitResponse: { type: Queue, queuing: {} },
        }
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: { name: devices }
    spec:
      matchingPrecedence: 700
      priorityLevelConfiguration: { name: devices }
      distinguisherMethod: { type: ByUser }
      rules:
        - subjects: [{ kind: Group, group: { name: 'system:authenticated' } }]
          resourceRules:
            [
              {
                verbs: ['*'],
                apiGroups: [iot.example.com],
                resources: ['*'],
                namespaces: ['*'],
                clusterScope: true,
              },
            ]
clients:
  - name: dashboard
    replicas: 60
    polls: [{ resource: devices.iot.example.com, interval: 2s }]
  - name: operator
    leaderElection: true
commands: { except: [list-flood, event-storm] }
