package main

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
)

// kube-apiserver needs these to start, and they concern nothing that is served here.
var ignoredFlags = []string{
	"allow-privileged",
	"disable-admission-plugins",
	"endpoint-reconciler-type",
	"runtime-config",
	"service-account-issuer",
	"service-account-key-file",
	"service-account-signing-key-file",
	"service-cluster-ip-range",
}

const alwaysAllow = "AlwaysAllow"

type options struct {
	run               *genericoptions.ServerRunOptions
	etcd              *genericoptions.EtcdOptions
	serving           *genericoptions.SecureServingOptionsWithLoopback
	audit             *genericoptions.AuditOptions
	features          *genericoptions.FeatureOptions
	egress            *genericoptions.EgressSelectorOptions
	tokenFile         string
	authorizationMode string
	eventTTL          time.Duration
}

func newOptions() *options {
	o := &options{
		run:      genericoptions.NewServerRunOptions(),
		etcd:     genericoptions.NewEtcdOptions(storagebackend.NewDefaultConfig("/registry", nil)),
		serving:  genericoptions.NewSecureServingOptions().WithLoopback(),
		audit:    genericoptions.NewAuditOptions(),
		features: genericoptions.NewFeatureOptions(),
		egress:   genericoptions.NewEgressSelectorOptions(),
	}
	o.etcd.DefaultStorageMediaType = runtime.ContentTypeProtobuf
	o.serving.BindAddress = net.IPv4(127, 0, 0, 1)
	o.serving.BindPort = 6443
	return o
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	o.run.AddUniversalFlags(flags)
	o.etcd.AddFlags(flags)
	o.serving.AddFlags(flags)
	o.audit.AddFlags(flags)
	o.features.AddFlags(flags)
	o.egress.AddFlags(flags)
	flags.StringVar(&o.tokenFile, "token-auth-file", "", "The tokens by which users are known.")
	flags.StringVar(&o.authorizationMode, "authorization-mode", alwaysAllow, "Only "+alwaysAllow+".")
	flags.DurationVar(&o.eventTTL, "event-ttl", time.Hour, "How long events are kept.")
	for _, name := range ignoredFlags {
		flags.String(name, "", "Ignored.")
	}
}

func (o *options) complete() error {
	if err := o.run.ComponentGlobalsRegistry.Set(); err != nil {
		return err
	}
	if err := o.run.Complete(); err != nil {
		return err
	}
	if err := o.validate(); err != nil {
		return err
	}
	// kube-apiserver makes these two adjustments itself. Of two sizes for a resource, the later counts.
	storage := &o.etcd.StorageConfig
	storage.EventsHistoryWindow = max(storage.EventsHistoryWindow, o.run.RequestTimeout+15*time.Second)
	o.etcd.WatchCacheSizes = append([]string{"events#0"}, o.etcd.WatchCacheSizes...)
	return o.serving.MaybeDefaultWithSelfSignedCerts("localhost", nil, []net.IP{o.serving.BindAddress})
}

func (o *options) validate() error {
	problems := slices.Concat(
		o.run.Validate(), o.etcd.Validate(), o.serving.Validate(),
		o.audit.Validate(), o.features.Validate(), o.egress.Validate(),
	)
	if o.tokenFile == "" {
		problems = append(problems, errors.New("--token-auth-file must be specified"))
	}
	if o.authorizationMode != alwaysAllow {
		problems = append(problems, fmt.Errorf("the reference server has no --authorization-mode=%s", o.authorizationMode))
	}
	return errors.Join(problems...)
}
