/** Alpha, beta, settable at another stage, locked to true, locked to false, or no such gate. */
export type Stage = 'a' | 'b' | 's' | 'T' | 'F' | '-';

/**
 * The feature gates that versions.ts has no row for, by their stages in 1.30 to 1.34, as the real
 * programs answered. They change nothing in the model, but a server that is given a wrong one does not start.
 */
export const UNMODELED_GATES: Partial<Record<`${Stage}${Stage}${Stage}${Stage}${Stage}`, string>> = {
  '----T': `ProbeHostPodSecurityStandards`,
  '----a': `ClearingNominatedNodeNameAfterBinding ContainerRestartRules DRAConsumableCapacity
    DRADeviceBindingConditions DRAExtendedResource EnvFiles HostnameOverride
    InPlacePodVerticalScalingExclusiveMemory NominatedNodeNameForExpectation PodCertificateRequest
    RelaxedServiceNameValidation`,
  '----b': `DRASchedulerFilterTimeout MatchLabelKeysInPodTopologySpreadSelectorMerge
    PreventStaticPodAPIReferences SchedulerAsyncAPICalls StatefulSetSemanticRevisionComparison
    StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation`,
  '----s': `KubeletPodResourcesListUseActivePods`,
  '---aa': `ContainerStopSignals DRADeviceTaints DRAPartitionableDevices
    DeploymentReplicaSetTerminatingReplicas HPAConfigurableTolerance KubeletEnsureSecretPulledImages
    PodTopologyLabelsAdmission ReduceDefaultCrashLoopBackOffDecay StorageCapacityScoring
    StrictIPCIDRValidation`,
  '---ab': `DRAPrioritizedList KubeletPSI KubeletServiceAccountTokenForCredentialProviders
    MutableCSINodeAllocatableCount PodObservedGenerationTracking PreferSameTrafficDistribution`,
  '---bT': `StreamingCollectionEncodingToJSON`,
  '---bb': `AllowParsingUserUIDFromCertAuth DeclarativeValidation DeclarativeValidationTakeover
    DisableCPUQuotaWithExclusiveCPUs InOrderInformers SchedulerPopFromBackoffQ`,
  '---s-': `LegacySidecarContainers`,
  '---ss': `AggregatedDiscoveryRemoveBetaType GitRepoVolumeDriver`,
  '--aaa': `AllowUnsafeMalformedObjectDeletion CBORServingAndStorage ClientsAllowCBOR
    ClientsPreferCBOR ComponentFlagz ComponentStatusz InPlacePodVerticalScalingExclusiveCPUs
    KubeletCrashLoopBackOffMax PodLogsQuerySplitStreams WindowsCPUAndMemoryAffinity`,
  '--aab': `DRAAdminAccess ExternalServiceAccountTokenSigner PodLevelResources
    WindowsGracefulNodeShutdown`,
  '--abT': `PodLifecycleSleepActionAllowZero RelaxedDNSSearchValidation`,
  '--abb': `DRAResourceClaimDeviceStatus KubeletFineGrainedAuthz RemoteRequestHeaderUID
    SELinuxChangePolicy SchedulerAsyncPreemption`,
  '--ass': `InPlacePodVerticalScalingAllocatedStatus`,
  '--bbT': `OrderedNamespaceDeletion`,
  '--bbb': `ServiceAccountNodeAudienceRestriction SystemdWatchdog`,
  '--sss': `AllowOverwriteTerminationGracePeriodSeconds KubeletRegistrationGetOnExistsOnly`,
  '-a---': `DRAControlPlaneController`,
  '-aaaa': `ResourceHealthStatus`,
  '-aabb': `CoordinatedLeaderElection ImageVolume SupplementalGroupsPolicy`,
  '-aabs': `DisableAllocatorDualWrite`,
  '-abbT': `AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors`,
  '-bbbb': `ReloadKubeletServerCertificateFile`,
  '-ssss': `AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests`,
  'T----': `APIPriorityAndFairness CSINodeExpandSecret ConsistentHTTPGetHandlers
    CustomResourceValidationExpressions JobReadyPods ReadWriteOncePod
    ServiceNodePortStaticSubrange`,
  'TT---': `CloudDualStackNodeIPs HPAContainerMetrics KMSv2 KMSv2KDF
    LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread NewVolumeManagerReconstruction
    NodeOutOfServiceVolumeDetach PodHostIPs ServerSideApply ServerSideFieldValidation
    StableLoadBalancerNodeSet ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares`,
  'TTT--': `APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint CPUManager
    EfficientWatchResumption RemainingItemCount WatchBookmark`,
  TTTTT: `PodSchedulingReadiness`,
  'a----': `InTreePluginAWSUnregister InTreePluginAzureDiskUnregister
    InTreePluginAzureFileUnregister InTreePluginGCEUnregister InTreePluginOpenStackUnregister
    InTreePluginvSphereUnregister`,
  'aaa--': `VolumeCapacityPriority`,
  aaaaa: `AllAlpha CPUManagerPolicyAlphaOptions CSIVolumeHealth CloudControllerManagerWebhook
    CrossNamespaceVolumeDataSource CustomCPUCFSQuotaPeriod EventedPLEG HPAScaleToZero
    InTreePluginPortworxUnregister InformerResourceVersion KubeletInUserNamespace
    LoggingAlphaOptions MaxUnavailableStatefulSet MemoryQoS PodAndContainerStatsFromCRI QOSReserved
    RuntimeClassInImageCriApi StorageVersionAPI StorageVersionMigrator
    TopologyManagerPolicyAlphaOptions UnknownVersionInteroperabilityProxy
    UserNamespacesPodSecurityStandards`,
  aaaab: `KubeletPodResourcesDynamicResources KubeletPodResourcesGet MutatingAdmissionPolicy`,
  aaabT: `WinDSR`,
  aaabb: `ClusterTrustBundle ClusterTrustBundleProjection InPlacePodVerticalScaling SELinuxMount`,
  aaass: `WindowsHostNetwork`,
  aabbT: `RecoverVolumeExpansionFailure RelaxedEnvironmentVariableValidation`,
  aabbb: `JobManagedBy`,
  aabbs: `DynamicResourceAllocation`,
  abTTT: `CustomResourceFieldSelectors RetryGenerateName`,
  abbTT: `HonorPVReclaimPolicy JobSuccessPolicy MatchLabelKeysInPodAffinity NFTablesProxyMode
    RecursiveReadOnlyMounts ServiceAccountTokenNodeBinding ServiceTrafficDistribution`,
  abbbT: `KubeletCgroupDriverFromCRI`,
  abbbb: `KubeletSeparateDiskGC LocalStorageCapacityIsolationFSQuotaMonitoring PortForwardWebsockets
    ProcMountType`,
  abbbs: `VolumeAttributesClass`,
  abbsT: `MultiCIDRServiceAllocator`,
  assss: `DisableNodeKubeProxyVersion`,
  'bTT--': `AppArmor AppArmorFields DisableCloudProviders DisableKubeletCloudCredentialProviders
    JobPodFailurePolicy KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy
    PersistentVolumeLastPhaseTransitionTime`,
  'bTTT-': `DevicePluginCDIDevices ElasticIndexedJob PodDisruptionConditions
    StatefulSetStartOrdinal`,
  bTTTT: `LogarithmicScaleDown`,
  baaaa: `APIServingWithRoutine`,
  bbTTT: `ComponentSLIs CronJobsScheduledAnnotation LoadBalancerIPMode MemoryManager PodIndexLabel
    ServiceAccountTokenJTI ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo
    SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
    StrictCostEnforcementForWebhooks StructuredAuthorizationConfiguration`,
  bbbTT: `AnyVolumeDataSource CPUManagerPolicyOptions CRDValidationRatcheting CSIMigrationPortworx
    JobBackoffLimitPerIndex NodeInclusionPolicyInPodTopologySpread SidecarContainers
    TopologyAwareHints`,
  bbbbT: `APIServerTracing JobPodReplacementPolicy KubeletTracing NodeSwap PodLifecycleSleepAction
    SchedulerQueueingHints SeparateTaintEvictionController StructuredAuthenticationConfiguration
    WinOverlay`,
  bbbbb: `APIResponseCompression APIServerIdentity AllBeta CPUManagerPolicyBetaOptions
    ContainerCheckpoint ContextualLogging GracefulNodeShutdown
    GracefulNodeShutdownBasedOnPodPriority ImageMaximumGCAge LoggingBetaOptions
    MatchLabelKeysInPodTopologySpread NodeLogQuery OpenAPIEnums PodDeletionCost
    PodReadyToStartContainersCondition RotateKubeletServerCertificate SELinuxMountReadWriteOncePod
    StorageVersionHash TopologyManagerPolicyBetaOptions TranslateStreamCloseWebsocketRequests
    UnauthenticatedHTTP2DOSMitigation UserNamespacesSupport WatchListClient`,
  bbbss: `StorageNamespaceIndex`,
  bbsss: `TopologyManagerPolicyOptions`,
  's----': `CSIMigrationRBD DefaultHostNetworkHostPortsInPodTemplates InTreePluginRBDUnregister
    SkipReadOnlyValidationGCE`,
  ssFFF: `AllowServiceLBStatusOnNonLB`,
  sssss: `ExecProbeTimeout KMSv1`,
};
