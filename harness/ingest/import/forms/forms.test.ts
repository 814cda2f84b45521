import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { imported } from '../testing/files.ts';

const SERVER = { 'max-requests-inflight': '800', 'event-ttl': '30m' };
const ETCD = { 'quota-backend-bytes': '8589934592', 'election-timeout': '2500' };
const dashed = (flags: object) => Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
const bare = (flags: object) => dashed(flags).map((flag) => flag.slice(2));
const named = (flags: object) => Object.entries(flags).map(([name, value]) => ({ name, value }));
const pod = (container: object, name = 'control') =>
  stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { containers: [container] } });
const kubeadm = (version: string, shape: (flags: object) => unknown) => ({
  apiVersion: `kubeadm.k8s.io/${version}`,
  kind: 'ClusterConfiguration',
  apiServer: { extraArgs: shape(SERVER) },
  controllerManager: { extraArgs: shape({ 'feature-gates': 'WatchList=false' }) },
  etcd: { local: { extraArgs: shape(ETCD) } },
});
const openShift = {
  apiServerArguments: {
    'max-requests-inflight': ['800'],
    'event-ttl': ['30m'],
    'feature-gates': ['OpenShiftPodSecurityAdmission=true'],
  },
};
const ETCD_VARIABLES = { ETCD_QUOTA_BACKEND_BYTES: '8589934592', ETCD_ELECTION_TIMEOUT: '2500' };

const SERVER_FORMS = {
  'a static pod': pod({ command: ['kube-apiserver', '--v=2', ...dashed(SERVER)] }),
  'command and args, values apart': pod({
    command: ['/go-runner', '/usr/local/bin/kube-apiserver'],
    args: ['--secure_port', '6443', '--max_requests_inflight', '800', '--event-ttl', '30m'],
  }),
  "args for the image's entry point": pod({
    image: 'example.com/kube-apiserver:v1.34.1',
    args: dashed(SERVER),
  }),
  'sh -c': pod({
    command: [
      '/bin/sh',
      '-ec',
      'mkdir -p /var/lib/etcd\nexec kube-apiserver \\\n  --max-requests-inflight=$(SEATS) \\\n  --event-ttl="30m" 2>&1 | tee log\n',
    ],
    env: named({ SEATS: '800' }),
  }),
  'an argument file':
    '# tuning\n--cert-dir=${SNAP_DATA}/certs\n--max-requests-inflight="800"\n#--watch-cache=false\n--event-ttl \'30m\'  # short\n',
  'flags without dashes': bare(SERVER).join('\n'),
  'a map of flags': stringify(SERVER),
  'a list of flags': stringify(dashed(SERVER)),
  'an environment file':
    'KUBE_ETCD_SERVERS="--etcd-servers=https://10.0.0.1:2379"\nKUBELET_ARGS="--feature-gates=WatchList=false"\nexport KUBE_API_ARGS="--max-requests-inflight=800 \\\n  --profiling"\nKUBE_API_ARGS="$KUBE_API_ARGS --event-ttl=30m"\n',
  'an environment file without quotes': 'OPTIONS=--max-requests-inflight=800 --event-ttl=30m\n',
  'a systemd unit':
    '[Unit]\nDescription=the cluster\'s kube-apiserver --watch-cache=false\n[Service]\nEnvironment="MORE=--event-ttl=30m" A=b\nExecStartPre=/bin/mkdir -p /var/lib/etcd\nExecStart=/usr/bin/kube-apiserver \\\n# --watch-cache=false \\\n  --max-requests-inflight=800 \\\n  $MORE\nRestart=always\n',
  'a unit in a here-document':
    'cat <<EOF | sudo tee kube-apiserver.service\n[Service]\nExecStart=/usr/bin/kube-apiserver \\\\\n  --max-requests-inflight=800 \\\\\n  --event-ttl=30m\nEOF\n',
  'the output of ps': `root 812 4.1 ? Ssl 09:00 1:02 kube-apiserver ${dashed(SERVER).join(' ')}`,
  "the server's log": [
    'etcd-servers="[https://a:2379]"',
    'feature-gates=""',
    'watch-cache-sizes="[]"',
    'max-requests-inflight="800"',
    'event-ttl="30m"',
  ]
    .map((flag) => `I0105 12:00:00.000001       1 flags.go:64] FLAG: --${flag}`)
    .join('\n'),
  '/flagz':
    'kube-apiserver flags\nWarning: This endpoint is not meant to be machine parseable\n\nevent-ttl: 30m\nfeature-gates: \nmax-requests-inflight: 800\n',
  OpenShift: stringify({
    apiVersion: 'kubecontrolplane.config.openshift.io/v1',
    kind: 'KubeAPIServerConfig',
    ...openShift,
  }),
  "OpenShift's ConfigMap": stringify({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    data: { 'config.yaml': JSON.stringify(openShift) },
  }),
  "OpenShift's operator": stringify({
    apiVersion: 'operator.openshift.io/v1',
    kind: 'KubeAPIServer',
    spec: {
      eventTTLMinutes: 30,
      unsupportedConfigOverrides: { apiServerArguments: { 'max-requests-inflight': ['800'] } },
    },
  }),
  "Talos' own document": stringify({
    apiVersion: 'v1alpha1',
    kind: 'KubeAPIServerConfig',
    extraArgs: SERVER,
  }),
};

const ETCD_FORMS = {
  'a static pod': pod({ command: ['etcd', '--feature-gates=InitialCorruptCheck=true', ...dashed(ETCD)] }),
  'variables in a pod': pod({
    command: ['/usr/local/bin/etcd'],
    env: [...named(ETCD_VARIABLES), { name: 'ETCD_WAL_DIR', valueFrom: {} }],
  }),
  "variables for kOps' manager": pod({
    image: 'example.com/etcd-manager:v3.0.20250704',
    command: ['/bin/sh', '-c', 'mkfifo /tmp/pipe; exec /etcd-manager --v=6 > /tmp/pipe'],
    env: named(ETCD_VARIABLES),
  }),
  'variables in a file':
    'ETCD_WAL_DIR=""\n#ETCD_HEARTBEAT_INTERVAL=1\nETCD_QUOTA_BACKEND_BYTES="8589934592"\nETCD_ELECTION_TIMEOUT=2500\n',
  'variables in a unit':
    '[Service]\nEnvironment=ETCD_NAME=%m "ETCD_ELECTION_TIMEOUT=2500"\nExecStart=/usr/bin/etcd -quota-backend-bytes 8589934592\n',
  'a unit that runs a shell':
    '[Service]\nExecStart=/bin/bash -c "GOMAXPROCS=2 /usr/bin/etcd --quota-backend-bytes=8589934592 --election-timeout=2500"',
  'docker run':
    'docker run -e ETCD_ELECTION_TIMEOUT=2500 \\\n example.com/etcd:v3.5.21 etcd --quota-backend-bytes=${QUOTA:-8589934592}',
  'the configuration file':
    "name: 'default'\nwal-dir:\nquota-backend-bytes: 8589934592\nelection-timeout: 2500\nclient-transport-security:\n  auto-tls: false\n",
};

const FORMS_OF_BOTH = {
  'kubeadm v1beta3': `apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration\n---\n---\n${stringify(kubeadm('v1beta3', (flags) => flags))}`,
  'kubeadm v1beta4, as JSON': JSON.stringify(kubeadm('v1beta4', named)),
  "kubeadm's ConfigMap in a List": stringify({
    kind: 'List',
    items: [
      {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        data: { ClusterConfiguration: stringify(kubeadm('v1beta4', named)) },
      },
    ],
  }),
  "kind's patches": stringify({
    apiVersion: 'kind.x-k8s.io/v1alpha4',
    kind: 'Cluster',
    nodes: [
      {
        kubeadmConfigPatches: [
          stringify(kubeadm('v1beta3', (flags) => flags)),
          stringify(kubeadm('v1beta4', named)),
        ],
      },
    ],
  }),
  'Cluster API': stringify({
    apiVersion: 'controlplane.cluster.x-k8s.io/v1beta1',
    kind: 'KubeadmControlPlane',
    spec: { kubeadmConfigSpec: { clusterConfiguration: kubeadm('v1beta4', named) } },
  }),
  kOps: stringify({
    apiVersion: 'kops.k8s.io/v1alpha2',
    kind: 'Cluster',
    spec: {
      kubeAPIServer: { maxRequestsInflight: 800, maxMutatingRequestsInflight: 0, eventTTL: '30m' },
      etcdClusters: [
        {
          name: 'main',
          leaderElectionTimeout: '2.5s',
          manager: { env: named({ ETCD_QUOTA_BACKEND_BYTES: '8589934592' }) },
        },
      ],
    },
  }),
  Talos: stringify({
    machine: { token: 'abc' },
    cluster: { apiServer: { extraArgs: SERVER }, etcd: { extraArgs: ETCD } },
  }),
  k3s: stringify({
    token: 'abc',
    'kube-apiserver-arg+': bare(SERVER),
    'etcd-arg': dashed(ETCD),
    'kubelet-arg': 'feature-gates=WatchList=false',
  }),
  "k3s' unit": `[Service]\nExecStart=/usr/local/bin/k3s \\\n server \\\n${bare(SERVER)
    .map((flag) => `\t'--kube-apiserver-arg' \\\n\t'${flag}' \\\n`)
    .join('')}${bare(ETCD)
    .map((flag) => `--etcd-arg=${flag}`)
    .join(' ')}\n`,
  Rancher: stringify({
    apiVersion: 'provisioning.cattle.io/v1',
    kind: 'Cluster',
    spec: {
      rkeConfig: { machineGlobalConfig: { 'kube-apiserver-arg': bare(SERVER), 'etcd-arg': bare(ETCD) } },
    },
  }),
  'a page of notes': [...dashed(SERVER), ...dashed(ETCD)].join('\n'),
};

describe.each([
  ['kube-apiserver', SERVER_FORMS, { server: SERVER }],
  ['etcd', ETCD_FORMS, { etcd: ETCD }],
  ['both', FORMS_OF_BOTH, { server: SERVER, etcd: ETCD }],
])('the flags of %s', (_, forms, expected) => {
  test.each(Object.entries(forms))('in %s', async (_, text) => {
    const { cluster, warnings } = await imported(text, '1.34');
    expect({ server: cluster.apiServers?.flags, etcd: cluster.etcd?.flags }).toEqual(expected);
    expect(warnings).toEqual([]);
  });
});

test('a flag keeps its line inside a script and inside a patch', async () => {
  const { text } = await imported({
    'pod.yaml':
      'apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - command:\n    - sh\n    - -c\n    - |\n      exec etcd \\\n        --election-timeout=2500\n',
    'kind.yaml':
      'kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nkubeadmConfigPatches:\n- |\n  kind: ClusterConfiguration\n  apiServer:\n    extraArgs:\n      event-ttl: 30m\n',
  });
  expect(text).toContain('election-timeout: 2500 # pod.yaml:10');
  expect(text).toContain('event-ttl: 30m # kind.yaml:8');
});

test("a unit's variables come from its environment file", async () => {
  const { cluster } = await imported({
    unit: '[Service]\nExecStart=/bin/kube-apiserver --event-ttl=${TTL}',
    env: 'TTL=10m\nKUBE_API_ARGS=--v=2',
  });
  expect(cluster.apiServers?.flags).toEqual({ 'event-ttl': '10m' });
});

test('kOps gives the versions, the members and the events store', async () => {
  const members = [{ name: 'a' }, { name: 'b' }, { name: 'c' }, { name: 'd' }, { name: 'e' }];
  const { cluster } = await imported(
    stringify({
      apiVersion: 'kops.k8s.io/v1alpha2',
      kind: 'Cluster',
      spec: {
        kubernetesVersion: 'v1.33.4',
        kubeAPIServer: { disableWatchCache: true, featureGates: { WatchList: 'true' }, memoryLimit: '16Gi' },
        etcdClusters: [
          { name: 'main', version: '3.5.21', etcdMembers: members },
          { name: 'events', heartbeatInterval: '150ms' },
        ],
      },
    }),
  );
  expect(cluster).toMatchObject({
    kubernetesVersion: '1.33.4',
    apiServers: {
      count: 5,
      memory: '16Gi',
      flags: {
        'watch-cache': 'false',
        'feature-gates': 'WatchList=true',
        'etcd-servers-overrides': '/events#https://127.0.0.1:4002',
      },
    },
    etcd: {
      version: '3.5.21',
      members: 5,
      overrides: { events: { flags: { 'heartbeat-interval': '150' } } },
    },
  });
});

test('running pods and nodes are counted, and a pod gives its limits and its probe', async () => {
  const container = {
    image: 'example.com/kube-apiserver:v1.33.4-eks-1@sha256:ab',
    command: ['kube-apiserver'],
    resources: { limits: { memory: '24Gi' }, requests: { cpu: '250m' } },
    livenessProbe: { httpGet: { path: '/livez?exclude=etcd' } },
  };
  const node = (name: string, kubeletVersion: string) => ({
    metadata: { name },
    status: { nodeInfo: { kubeletVersion } },
  });
  const { cluster } = await imported({
    pods: stringify({
      apiVersion: 'v1',
      kind: 'PodList',
      items: ['a', 'b'].map((nodeName) => ({
        spec: { nodeName, terminationGracePeriodSeconds: 135, containers: [container] },
      })),
    }),
    nodes: JSON.stringify({
      apiVersion: 'v1',
      kind: 'NodeList',
      items: [node('a', 'v1.33.4'), node('b', 'v1.31.9'), node('c', 'v1.32.0')],
    }),
  });
  expect(cluster).toMatchObject({ kubernetesVersion: '1.33.4', nodes: 3, kubelet: { version: '1.31.9' } });
  expect(cluster.apiServers).toEqual({
    count: 2,
    memory: '24Gi',
    terminationGracePeriod: '135s',
    livenessProbe: { exclude: ['etcd'] },
  });
});

test.each([
  ['Client Version: v1.35.0\nServer Version: v1.32.3-gke.100\n', '1.32.3'],
  ['{"clientVersion":{"gitVersion":"v1.35.0"},"serverVersion":{"gitVersion":"v1.31.4+k3s1"}}', '1.31.4'],
  ['kind: ClusterConfiguration\nkubernetesVersion: 1.30\n', '1.30'],
  ['kind: ClusterConfiguration\nkubernetesVersion: stable-1.33\n', '1.33'],
])('finds the release in %j', async (text, version) => {
  expect((await imported(text)).cluster.kubernetesVersion).toBe(version);
});

test("another component's arguments are not the apiserver's", async () => {
  const { cluster, warnings } = await imported(
    {
      'kube-apiserver': '--event-ttl=5m',
      'kube-scheduler': '--feature-gates=WatchList=false',
      args: '--leader-elect\n--feature-gates=WatchList=false',
    },
    '1.34',
  );
  expect(cluster.apiServers?.flags).toEqual({ 'event-ttl': '5m' });
  expect(warnings).toHaveLength(2);
});

describe('a scrape', () => {
  const build = (version: string) =>
    `# TYPE kubernetes_build_info gauge\nkubernetes_build_info{git_version="${version}",major="1"} 1\n`;

  test('before 1.34 gives counts, also in scientific notation', async () => {
    const counts = { nodes: 40, pods: '1.2e+06', 'widgets.example.com': 7, secrets: 0, apiServerIPInfo: 3 };
    const lines = Object.entries(counts).map(
      ([name, count]) => `apiserver_storage_objects{resource="${name}"} ${count}`,
    );
    const { cluster } = await imported(build('v1.30.14-eks-3abbec1') + lines.join('\n'));
    expect(cluster).toMatchObject({ kubernetesVersion: '1.30.14', nodes: 40 });
    expect(cluster.resources).toEqual({
      pods: { objects: 1_200_000 },
      'widgets.example.com': { objects: 7 },
    });
  });

  test('from 1.34 gives the size of one object, and says what it could not count', async () => {
    const { cluster, warnings } = await imported(
      `${build('v1.37.0')}apiserver_resource_objects{group="apps",resource="deployments"} 10\napiserver_resource_objects{group="",resource="pods"} -1\napiserver_resource_size_estimate_bytes{group="apps",resource="deployments"} 50000\n`,
    );
    expect(cluster.resources).toEqual({ 'deployments.apps': { objects: 10, objectSize: 5000 } });
    expect(warnings).toEqual([expect.stringContaining('no count of pods')]);
  });

  test('shows the seats and gates of a server whose flags cannot be read, and yields to flags', async () => {
    const seats = {
      'catch-all': 41,
      exempt: 0,
      'global-default': 164,
      'leader-election': 82,
      'node-high': 327,
      system: 245,
      'workload-high': 327,
      'workload-low': 817,
    };
    const metrics = [
      build('v1.33.4'),
      ...Object.entries(seats).map(
        ([level, count]) => `apiserver_flowcontrol_nominal_limit_seats{priority_level="${level}"} ${count}`,
      ),
      'kubernetes_feature_enabled{name="WatchList",stage="BETA"} 1',
      'kubernetes_feature_enabled{name="ConsistentListFromCache",stage="BETA"} 1',
    ].join('\n');
    expect((await imported(metrics)).cluster.apiServers?.flags).toEqual({
      'feature-gates': 'WatchList=true',
      'max-requests-inflight': '1333',
      'max-mutating-requests-inflight': '667',
    });
    expect(
      (await imported({ metrics, args: '--max-requests-inflight=1800' })).cluster.apiServers?.flags,
    ).toEqual({ 'feature-gates': 'WatchList=true', 'max-requests-inflight': '1800' });
  });

  test('of etcd gives its version and quota', async () => {
    const { cluster } = await imported(
      'etcd_server_version{server_version="3.5.9"} 1\netcd_server_quota_backend_bytes 4.294967296e+09\n',
    );
    expect(cluster.etcd).toEqual({ version: '3.5.9', flags: { 'quota-backend-bytes': '4294967296' } });
  });
});
