package main

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"
	"k8s.io/apiserver/pkg/features"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

var systemNamespaces = []*corev1.Namespace{
	{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem}},
	{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespacePublic}},
	{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceDefault}},
	{ObjectMeta: metav1.ObjectMeta{Name: corev1.NamespaceNodeLease}},
}

// addStartup gives the server the informers and hooks that kube-apiserver has for the resources served here.
func addStartup(server *genericapiserver.GenericAPIServer, client kubernetes.Interface, factory informers.SharedInformerFactory) {
	// Nothing reads these, but /readyz waits for them.
	core := factory.Core().V1()
	core.Namespaces().Informer()
	core.Nodes().Informer()
	core.Pods().Informer()
	core.Secrets().Informer()
	core.Services().Informer()

	if server.FeatureGate.Enabled(features.WatchCacheInitializationPostStartHook) {
		server.AddPostStartHookOrDie("storage-readiness", server.StorageReadinessHook.Hook)
	}
	server.AddPostStartHookOrDie("start-system-namespaces-controller", func(ctx genericapiserver.PostStartHookContext) error {
		go createMissing(ctx, core.Namespaces().Informer(), client.CoreV1().Namespaces().Create, systemNamespaces)
		return nil
	})
	server.AddPostStartHookOrDie("start-service-ip-repair-controllers", func(ctx genericapiserver.PostStartHookContext) error {
		return listServicesOnce(ctx, client)
	})

	levels := factory.Flowcontrol().V1().PriorityLevelConfigurations().Informer()
	schemas := factory.Flowcontrol().V1().FlowSchemas().Informer()
	server.AddPostStartHookOrDie("priority-and-fairness-config-producer", func(ctx genericapiserver.PostStartHookContext) error {
		createMissing(ctx, levels, client.FlowcontrolV1().PriorityLevelConfigurations().Create,
			slices.Concat(bootstrap.SuggestedPriorityLevelConfigurations, bootstrap.MandatoryPriorityLevelConfigurations))
		createMissing(ctx, schemas, client.FlowcontrolV1().FlowSchemas().Create,
			slices.Concat(bootstrap.SuggestedFlowSchemas, bootstrap.MandatoryFlowSchemas))
		return nil
	})
}

// listServicesOnce stands for the repair of NodePorts, which gets one try in the minute that its hook allows.
func listServicesOnce(ctx context.Context, client kubernetes.Interface) error {
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := client.CoreV1().Services(metav1.NamespaceAll).List(limited, metav1.ListOptions{})
	if err != nil {
		<-limited.Done()
	}
	return err
}

// createMissing returns when all the objects exist, or the server stops.
func createMissing[Object metav1.Object](
	ctx context.Context,
	informer cache.SharedIndexInformer,
	create func(context.Context, Object, metav1.CreateOptions) (Object, error),
	objects []Object,
) {
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return
	}
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		var failures error
		for _, object := range objects {
			if _, exists, _ := informer.GetStore().GetByKey(object.GetName()); exists {
				continue
			}
			if _, err := create(ctx, object, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
				failures = errors.Join(failures, err)
			}
		}
		if failures != nil {
			klog.ErrorS(failures, "Cannot create the default objects yet")
		}
		return failures == nil, nil
	})
}
