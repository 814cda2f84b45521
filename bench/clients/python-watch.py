"""The usual loop of the Python client: a list, then a watch from its version, and no handler."""
from kubernetes import client, config, watch

config.load_kube_config()
api = client.CoreV1Api()
version = api.list_node().metadata.resource_version
for event in watch.Watch().stream(api.list_node, resource_version=version):
    print(event["type"], event["object"].metadata.name, flush=True)
