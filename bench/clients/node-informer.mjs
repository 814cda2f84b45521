// An informer of @kubernetes/client-node. With the argument `restart`, it starts again 5 s after an error.
import { createRequire } from 'node:module';
import process from 'node:process';
import { setTimeout } from 'node:timers';

const library = createRequire(`${process.env.CLIENT_LIBRARIES}/`).resolve('@kubernetes/client-node');
const { CoreV1Api, KubeConfig, makeInformer } = await import(library);

const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CoreV1Api);
const informer = makeInformer(config, '/api/v1/nodes', () => api.listNode());
if (process.argv[2] === 'restart') informer.on('error', () => setTimeout(() => informer.start(), 5000));
await informer.start();
