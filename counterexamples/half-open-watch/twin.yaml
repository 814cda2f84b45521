# It closes a watch that has been silent for two minutes.
apiVersion: stampede/v1
kind: Cluster
name: half-open-watch
kubernetesVersion: '1.34'
nodes: 2
clients:
  - name: script
    profile: { extends: kubernetes-client-python, informer: { silenceTimeout: 2m } }
    informers: [{ resource: pods }]
commands: { only: [partition] }
