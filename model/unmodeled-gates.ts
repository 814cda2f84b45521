/** Alpha, beta, settable at another stage, locked to true, locked to false, or no such gate. */
export type Stage = 'a' | 'b' | 's' | 'T' | 'F' | '-';

/**
 * The feature gates that versions.ts has no row for, by their stage in each release from 1.30. They change
 * nothing in the model, but a server that is given a wrong one does not start. Up to 1.34 the stages are as the
 * real programs answered, and then from source. For 1.38, a gate outside the libraries is taken to be as in 1.37.
 */
export const UNMODELED_GATES: Readonly<Record<string, string>> = {
  '--------a': `ConditionalAuthorization ManagedFieldsOptOut ManagedFieldsOptOutClient
    RequestCostAggregation`,
  '--------b': `AllocatorPoolBufferCap ClientsAllowConnectionPool
    ClientsAllowConnectionPoolFailureAvoidance OpenAPIV2LazyBuild WatchFromStorageWithoutPrevKV
    WatchListClientConcurrentDecoding`,
  '-------aa': `APIServerWebhookAuthenticationToken AtomicWriteVolumeUserFields CompositePodGroup
    DRADerivedAttributes DRADeviceCompatibilityGroups DRAOptionalNodeOperations
    DRAPartitionableDevicesType DefaultPodSysctls EmptyDirVolumeMode EvictionRequestAPI
    GRPCContainerProbeTLS H2CContainerProbe InPlacePodVerticalScalingMemoryBackedVolumes
    InPlacePodVerticalScalingSchedulerPreemption InterPodAffinityHostnameFastPath
    KubeProxyNFTablesLocalhostNodePorts KubeletAllocatedPodsEndpoint NodeLifecycleConditions
    PodGroupPreemptionPolicy SchedulerPreQueueingHints StatefulSetRecreateStrategy VolumeBindMountOptions`,
  '-------bb': `DRAFractionalCapacityRange ExcludeAdmissionWebhookVirtualResources HPAGeneration
    HPAOptimizedSelectorStore HugepageAwareEviction NFTablesNetlink NodeControllerLeaseCircuitBreaker
    PodLevelResourcesFixDefaulting PodLevelResourcesFixKubeletQOSClass StaleControllerConsistencyHPA
    WebhookRoundTripLoadBalancing`,
  '-------ss': `KubeProxyIPVS`,
  '------a--': `WorkloadAwarePreemption`,
  '------aaa': `CRIListStreaming ControllerManagerReleaseLeaderElectionLockOnExit DRAListTypeAttributes
    DRANodeAllocatableResources DRAResourcePoolStatus ImageVolumeWithDigest
    TopologyAwareWorkloadScheduling WorkloadWithJob`,
  '------aab': `ShardedListAndWatch`,
  '------abb': `DRAWorkloadResourceClaims ManifestBasedAdmissionControlConfig NativeHistograms
    PersistentVolumeClaimUnusedSinceTime PodLevelResourceManagers PodsAPI`,
  '------bTT': `InPlacePodVerticalScalingInitContainers PLEGOnDemandRelist`,
  '------bbb': `AtomicFIFO ClientsAllowCARotation ClientsAllowTLSCacheGC
    DRAResourceClaimGranularStatusAuthorization DeclarativeValidationBeta ExtendWebSocketsToKubelet
    ReloadKubeletClientCAFile ResourceHealthStatusMessage StaleControllerConsistencyDaemonSet
    StaleControllerConsistencyJob StaleControllerConsistencyReplicaSet
    StaleControllerConsistencyStatefulSet UnlockWhileProcessingFIFO`,
  '------sss': `AllowServiceExternalIPs ServiceCIDRStatusFieldWiping`,
  '-----aa--': `GangScheduling`,
  '-----aaaa': `CloudControllerManagerWatchBasedRoutesReconciliation MutablePVNodeAffinity
    TaintTolerationComparisonOperators UserNamespacesHostNetworkSupport`,
  '-----aabb': `GenericWorkload VolumeLimitScaling`,
  '-----abTT': `NodeDeclaredFeatures`,
  '-----abbb': `ConstrainedImpersonation InPlacePodLevelResourcesVerticalScaling
    MutablePodResourcesForSuspendedJobs MutableSchedulingDirectivesForSuspendedJobs
    RestartAllContainersOnContainerExits`,
  '-----abss': `DRADeviceTaintRules`,
  '-----bTTT': `CSIServiceAccountTokenSecrets`,
  '-----bbbb': `AuthorizePodWebsocketUpgradeCreatePermission CRDObservedGenerationTracking
    InOrderInformersBatchProcess OpportunisticBatching StructuredAuthenticationConfigurationJWKSMetrics`,
  '-----ssss': `ChangeContainerStatusOnKubeletRestart`,
  '----T----': `ProbeHostPodSecurityStandards`,
  '----aaaaa': `InPlacePodVerticalScalingExclusiveMemory`,
  '----aabTT': `DRAExtendedResource RelaxedServiceNameValidation`,
  '----aabbb': `DRAConsumableCapacity DRADeviceBindingConditions`,
  '----abbTT': `HostnameOverride`,
  '----abbbb': `ClearingNominatedNodeNameAfterBinding ContainerRestartRules EnvFiles
    NominatedNodeNameForExpectation`,
  '----abbss': `PodCertificateRequest`,
  '----bbb--': `PreventStaticPodAPIReferences`,
  '----bbbbb': `DRASchedulerFilterTimeout MatchLabelKeysInPodTopologySpreadSelectorMerge
    SchedulerAsyncAPICalls StatefulSetSemanticRevisionComparison
    StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation`,
  '----sssss': `KubeletPodResourcesListUseActivePods`,
  '---aaaaaa': `ContainerStopSignals ReduceDefaultCrashLoopBackOffDecay`,
  '---aaaabb': `StorageCapacityScoring`,
  '---aaabbb': `DRAPartitionableDevices StrictIPCIDRValidation`,
  '---aaabss': `DRADeviceTaints`,
  '---aabbTT': `HPAConfigurableTolerance`,
  '---aabbbb': `DeploymentReplicaSetTerminatingReplicas KubeletEnsureSecretPulledImages
    PodTopologyLabelsAdmission`,
  '---abTTTT': `PodObservedGenerationTracking PreferSameTrafficDistribution`,
  '---abbTTT': `KubeletPSI MutableCSINodeAllocatableCount`,
  '---abbbbb': `KubeletServiceAccountTokenForCredentialProviders`,
  '---abbsTT': `DRAPrioritizedList`,
  '---bTTT--': `StreamingCollectionEncodingToJSON`,
  '---bbbTTT': `DeclarativeValidation InOrderInformers`,
  '---bbbbbb': `AllowParsingUserUIDFromCertAuth SchedulerPopFromBackoffQ`,
  '---bbbsFF': `DeclarativeValidationTakeover`,
  '---bbbsTT': `DisableCPUQuotaWithExclusiveCPUs`,
  '---s-----': `LegacySidecarContainers`,
  '---ssTTT-': `AggregatedDiscoveryRemoveBetaType`,
  '---sssFFF': `GitRepoVolumeDriver`,
  '--aaaaaaa': `CBORServingAndStorage ClientsAllowCBOR ClientsPreferCBOR
    InPlacePodVerticalScalingExclusiveCPUs PodLogsQuerySplitStreams WindowsCPUAndMemoryAffinity`,
  '--aaaaabb': `AllowUnsafeMalformedObjectDeletion`,
  '--aaaabbb': `ComponentFlagz ComponentStatusz`,
  '--aaabbbb': `KubeletCrashLoopBackOffMax`,
  '--aabbTTT': `DRAAdminAccess ExternalServiceAccountTokenSigner`,
  '--aabbbbb': `PodLevelResources WindowsGracefulNodeShutdown`,
  '--abTTT--': `PodLifecycleSleepActionAllowZero RelaxedDNSSearchValidation`,
  '--abbbTTT': `KubeletFineGrainedAuthz SELinuxChangePolicy`,
  '--abbbbTT': `DRAResourceClaimDeviceStatus`,
  '--abbbbbb': `RemoteRequestHeaderUID SchedulerAsyncPreemption`,
  '--asss---': `InPlacePodVerticalScalingAllocatedStatus`,
  '--bbTTT--': `OrderedNamespaceDeletion`,
  '--bbbTTTT': `SystemdWatchdog`,
  '--bbbbbbb': `ServiceAccountNodeAudienceRestriction`,
  '--sssFFFF': `AllowOverwriteTerminationGracePeriodSeconds`,
  '--sssssss': `KubeletRegistrationGetOnExistsOnly`,
  '-a-------': `DRAControlPlaneController`,
  '-aaaaabbb': `ResourceHealthStatus`,
  '-aabbTTTT': `SupplementalGroupsPolicy`,
  '-aabbbTTT': `ImageVolume`,
  '-aabbbbbb': `CoordinatedLeaderElection`,
  '-aabsTTTT': `DisableAllocatorDualWrite`,
  '-abbTTT--': `AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors`,
  '-bbbbbbbb': `ReloadKubeletServerCertificateFile`,
  '-ssssssss': `AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests`,
  'T--------': `APIPriorityAndFairness CSINodeExpandSecret ConsistentHTTPGetHandlers
    CustomResourceValidationExpressions JobReadyPods ReadWriteOncePod ServiceNodePortStaticSubrange`,
  'TT-------': `CloudDualStackNodeIPs HPAContainerMetrics KMSv2 KMSv2KDF LegacyServiceAccountTokenCleanUp
    MinDomainsInPodTopologySpread NewVolumeManagerReconstruction NodeOutOfServiceVolumeDetach PodHostIPs
    ServerSideApply ServerSideFieldValidation StableLoadBalancerNodeSet ValidatingAdmissionPolicy
    ZeroLimitedNominalConcurrencyShares`,
  'TTT------': `APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint CPUManager
    EfficientWatchResumption RemainingItemCount WatchBookmark`,
  TTTTTTTTT: `PodSchedulingReadiness`,
  'a--------': `InTreePluginAWSUnregister InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister
    InTreePluginGCEUnregister InTreePluginOpenStackUnregister InTreePluginvSphereUnregister`,
  'aaa------': `VolumeCapacityPriority`,
  'aaaaa----': `UserNamespacesPodSecurityStandards`,
  'aaaaaa---': `InTreePluginPortworxUnregister`,
  aaaaaaaaa: `AllAlpha CPUManagerPolicyAlphaOptions CSIVolumeHealth CloudControllerManagerWebhook
    CrossNamespaceVolumeDataSource EventedPLEG LoggingAlphaOptions QOSReserved RuntimeClassInImageCriApi
    StorageVersionAPI TopologyManagerPolicyAlphaOptions`,
  aaaaaaabb: `HPAScaleToZero KubeletInUserNamespace MemoryQoS PodAndContainerStatsFromCRI`,
  aaaaaabbb: `UnknownVersionInteroperabilityProxy`,
  aaaaaasss: `CustomCPUCFSQuotaPeriod`,
  aaaaabbbb: `MaxUnavailableStatefulSet`,
  aaaaabbss: `StorageVersionMigrator`,
  aaaaassss: `InformerResourceVersion`,
  aaaabbTTT: `KubeletPodResourcesDynamicResources KubeletPodResourcesGet`,
  aaaabbsss: `MutatingAdmissionPolicy`,
  aaabTTTTT: `WinDSR`,
  aaabbTTTT: `InPlacePodVerticalScaling`,
  aaabbbbss: `ClusterTrustBundle ClusterTrustBundleProjection SELinuxMount`,
  aaassssss: `WindowsHostNetwork`,
  aabbTTTTT: `RecoverVolumeExpansionFailure RelaxedEnvironmentVariableValidation`,
  aabbbTTTT: `JobManagedBy`,
  aabbsTTTT: `DynamicResourceAllocation`,
  'abTTTTT--': `RetryGenerateName`,
  abTTTTTTT: `CustomResourceFieldSelectors`,
  'abbTTT---': `HonorPVReclaimPolicy ServiceTrafficDistribution`,
  'abbTTTT--': `JobSuccessPolicy`,
  abbTTTTTT: `MatchLabelKeysInPodAffinity NFTablesProxyMode RecursiveReadOnlyMounts
    ServiceAccountTokenNodeBinding`,
  abbbTTTTT: `KubeletCgroupDriverFromCRI`,
  abbbbbTTT: `ProcMountType`,
  abbbbbbbb: `KubeletSeparateDiskGC LocalStorageCapacityIsolationFSQuotaMonitoring PortForwardWebsockets`,
  abbbssTTT: `VolumeAttributesClass`,
  abbsTTTTT: `MultiCIDRServiceAllocator`,
  asssssTTT: `DisableNodeKubeProxyVersion`,
  'bTT------': `AppArmor AppArmorFields DisableCloudProviders DisableKubeletCloudCredentialProviders
    JobPodFailurePolicy KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy
    PersistentVolumeLastPhaseTransitionTime`,
  'bTTT-----': `DevicePluginCDIDevices ElasticIndexedJob PodDisruptionConditions StatefulSetStartOrdinal`,
  'bTTTTTT--': `LogarithmicScaleDown`,
  baaaaaaaa: `APIServingWithRoutine`,
  'bbTTT----': `ComponentSLIs CronJobsScheduledAnnotation LoadBalancerIPMode PodIndexLabel
    SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
    StrictCostEnforcementForWebhooks`,
  'bbTTTT---': `MemoryManager StructuredAuthorizationConfiguration`,
  bbTTTTTTT: `ServiceAccountTokenJTI ServiceAccountTokenNodeBindingValidation
    ServiceAccountTokenPodNodeInfo`,
  'bbbTTT---': `CSIMigrationPortworx TopologyAwareHints`,
  'bbbTTTT--': `AnyVolumeDataSource JobBackoffLimitPerIndex SidecarContainers`,
  bbbTTTTTT: `CPUManagerPolicyOptions CRDValidationRatcheting NodeInclusionPolicyInPodTopologySpread`,
  'bbbbTTT--': `APIServerTracing JobPodReplacementPolicy PodLifecycleSleepAction SchedulerQueueingHints
    StructuredAuthenticationConfiguration`,
  bbbbTTTTT: `KubeletTracing NodeSwap SeparateTaintEvictionController WinOverlay`,
  bbbbbTTTT: `ImageMaximumGCAge`,
  bbbbbbTTT: `NodeLogQuery SELinuxMountReadWriteOncePod UserNamespacesSupport`,
  bbbbbbbTT: `PodReadyToStartContainersCondition`,
  bbbbbbbbb: `APIResponseCompression APIServerIdentity AllBeta CPUManagerPolicyBetaOptions
    ContainerCheckpoint ContextualLogging GracefulNodeShutdown GracefulNodeShutdownBasedOnPodPriority
    LoggingBetaOptions MatchLabelKeysInPodTopologySpread OpenAPIEnums PodDeletionCost
    RotateKubeletServerCertificate StorageVersionHash TopologyManagerPolicyBetaOptions
    TranslateStreamCloseWebsocketRequests UnauthenticatedHTTP2DOSMitigation`,
  bbbssssss: `StorageNamespaceIndex`,
  bbssssTTT: `TopologyManagerPolicyOptions`,
  's--------': `CSIMigrationRBD DefaultHostNetworkHostPortsInPodTemplates InTreePluginRBDUnregister
    SkipReadOnlyValidationGCE`,
  'ssFFF----': `AllowServiceLBStatusOnNonLB`,
  sssssTTTT: `ExecProbeTimeout`,
  sssssssss: `KMSv1`,
};
