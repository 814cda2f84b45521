# One apiserver and one etcd member, as kubeadm sets them up, with one operator.
apiVersion: stampede/v1
kind: Cluster
name: small
kubernetesVersion: '1.34'
nodes: 10
apiServers:
  count: 1
etcd:
  members: 1
resources:
  backups.db.example.com: { objects: 50, writesPerSecond: 0.1 }
clients:
  - name: backup-operator
    profile: controller-runtime
    user: system:serviceaccount:backups:operator
    leaderElection: true
    informers:
      - { resource: backups.db.example.com, reconcile: { verb: patch, subresource: status } }
      - { resource: pods, labelSelector: app=postgres, matches: 5% }
