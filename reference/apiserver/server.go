package main

import (
	"time"

	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	crdoptions "k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/group"
	"k8s.io/apiserver/pkg/authentication/request/bearertoken"
	"k8s.io/apiserver/pkg/authentication/token/tokenfile"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	genericfilters "k8s.io/apiserver/pkg/endpoints/filters"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/filters"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	serverstorage "k8s.io/apiserver/pkg/server/storage"
	"k8s.io/apiserver/pkg/util/notfoundhandler"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
)

// Where kube-apiserver keeps the resources that are not kept under their names.
var etcdPrefixes = map[schema.GroupResource]string{
	{Resource: "nodes"}:    "minions",
	{Resource: "services"}: "services/specs",
}

// The requests for which kube-apiserver has no timeout. All but watches also bypass flow control.
var longRunning = filters.BasicLongRunningRequestCheck(
	sets.NewString("watch", "proxy"),
	sets.NewString("attach", "exec", "log", "portforward", "proxy"),
)

// newServer serves the built-in resources, and passes any other request to the server of custom ones.
func newServer(o *options) (*genericapiserver.GenericAPIServer, error) {
	config, client, err := newConfig(o)
	if err != nil {
		return nil, err
	}
	custom, err := newCustomResourceServer(o, *config)
	if err != nil {
		return nil, err
	}
	server, err := config.Complete().New("kube-apiserver", custom.GenericAPIServer)
	if err != nil {
		return nil, err
	}
	if err := installResources(server, config.RESTOptionsGetter, o.eventTTL); err != nil {
		return nil, err
	}
	addStartup(server, client, config.SharedInformerFactory)
	return server, nil
}

func newConfig(o *options) (*genericapiserver.RecommendedConfig, kubernetes.Interface, error) {
	config := genericapiserver.NewRecommendedConfig(codecs)
	config.MergedResourceConfig = crdserver.DefaultAPIResourceConfigSource()
	config.AggregatedDiscoveryGroupManager = aggregated.NewResourceManager("apis")
	config.OpenAPIV3Config = openAPIConfig()
	config.SkipOpenAPIInstallation = true
	config.LongRunningFunc = longRunning
	if err := o.run.ApplyTo(&config.Config); err != nil {
		return nil, nil, err
	}
	if err := o.serving.ApplyTo(&config.SecureServing, &config.LoopbackClientConfig); err != nil {
		return nil, nil, err
	}
	config.LoopbackClientConfig.ContentType = runtime.ContentTypeProtobuf
	config.LoopbackClientConfig.DisableCompression = true
	client, err := kubernetes.NewForConfig(config.LoopbackClientConfig)
	if err != nil {
		return nil, nil, err
	}
	config.SharedInformerFactory = informers.NewSharedInformerFactory(client, 10*time.Minute)
	if err := o.features.ApplyTo(&config.Config, client, config.SharedInformerFactory); err != nil {
		return nil, nil, err
	}
	for _, apply := range []func(*genericapiserver.Config) error{o.egress.ApplyTo, o.applyStorage, o.applyAccess, o.audit.ApplyTo} {
		if err := apply(&config.Config); err != nil {
			return nil, nil, err
		}
	}
	return config, client, nil
}

func (o *options) applyStorage(config *genericapiserver.Config) error {
	o.etcd.StorageConfig.StorageObjectCountTracker = config.StorageObjectCountTracker
	factory := serverstorage.NewDefaultStorageFactory(
		o.etcd.StorageConfig, o.etcd.DefaultStorageMediaType, codecs,
		serverstorage.NewDefaultResourceEncodingConfig(scheme), config.MergedResourceConfig, etcdPrefixes,
	)
	overrides, err := genericoptions.ParseEtcdServersOverrides(o.etcd.EtcdServersOverrides)
	if err != nil {
		return err
	}
	for _, override := range overrides {
		factory.SetEtcdLocation(override.GroupResource, override.Servers)
	}
	return o.etcd.ApplyWithStorageFactoryTo(factory, config)
}

func (o *options) applyAccess(config *genericapiserver.Config) error {
	tokens, err := tokenfile.NewCSV(o.tokenFile)
	if err != nil {
		return err
	}
	config.Authentication.Authenticator = group.NewAuthenticatedGroupAdder(bearertoken.New(tokens))
	config.Authorization.Authorizer = authorizerfactory.NewAlwaysAllowAuthorizer()
	return nil
}

// newCustomResourceServer takes a copy of the configuration, since it stores its objects in another way.
func newCustomResourceServer(o *options, config genericapiserver.RecommendedConfig) (*crdserver.CustomResourceDefinitions, error) {
	etcd := *o.etcd
	etcd.StorageConfig.Codec = crdserver.Codecs.LegacyCodec(crdv1.SchemeGroupVersion)
	etcd.SkipHealthEndpoints = true
	if err := etcd.ApplyTo(&config.Config); err != nil {
		return nil, err
	}
	crdConfig := crdserver.Config{
		GenericConfig: &config,
		ExtraConfig: crdserver.ExtraConfig{
			CRDRESTOptionsGetter: crdoptions.NewCRDRESTOptionsGetter(etcd, nil, config.StorageObjectCountTracker),
			MasterCount:          1,
			ServiceResolver:      webhook.NewDefaultServiceResolver(),
			// So a conversion webhook is dialed as --egress-selector-config-file says.
			AuthResolverWrapper: webhook.NewDefaultAuthenticationInfoResolverWrapper(
				nil, config.EgressSelector, config.LoopbackClientConfig, config.TracerProvider,
			),
		},
	}
	notFound := notfoundhandler.New(codecs, genericfilters.NoMuxAndDiscoveryIncompleteKey)
	return crdConfig.Complete().New(genericapiserver.NewEmptyDelegateWithCustomHandler(notFound))
}
