package main

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"
	genericapiserver "k8s.io/apiserver/pkg/server"
)

type resource struct {
	kind         schema.GroupVersionKind
	object, list runtime.Object
	namespaced   bool
	// What a selector may name besides the name and the namespace.
	fields func(runtime.Object) fields.Set
	// The field by which the watch cache indexes objects and watchers.
	indexedField string
	// A deletion is answered with the object, and not with a Status.
	returnsDeleted bool
	// A deletion first sets the deletion timestamp.
	graceful bool
	// It is kept for --event-ttl.
	expires bool
}

var (
	coreKind         = corev1.SchemeGroupVersion.WithKind
	coordinationKind = coordinationv1.SchemeGroupVersion.WithKind
	flowControlKind  = flowcontrolv1.SchemeGroupVersion.WithKind
)

var resources = []resource{
	{
		kind: coreKind("Pod"), object: &corev1.Pod{}, list: &corev1.PodList{}, namespaced: true,
		fields: podFields, indexedField: "spec.nodeName", returnsDeleted: true, graceful: true,
	},
	{kind: coreKind("Event"), object: &corev1.Event{}, list: &corev1.EventList{}, namespaced: true, fields: eventFields, expires: true},
	{kind: coreKind("Service"), object: &corev1.Service{}, list: &corev1.ServiceList{}, namespaced: true, fields: serviceFields, returnsDeleted: true},
	{kind: coreKind("Secret"), object: &corev1.Secret{}, list: &corev1.SecretList{}, namespaced: true},
	{kind: coreKind("ConfigMap"), object: &corev1.ConfigMap{}, list: &corev1.ConfigMapList{}, namespaced: true},
	{kind: coreKind("Node"), object: &corev1.Node{}, list: &corev1.NodeList{}},
	{kind: coreKind("Namespace"), object: &corev1.Namespace{}, list: &corev1.NamespaceList{}, returnsDeleted: true},
	{kind: coordinationKind("Lease"), object: &coordinationv1.Lease{}, list: &coordinationv1.LeaseList{}, namespaced: true},
	{kind: flowControlKind("FlowSchema"), object: &flowcontrolv1.FlowSchema{}, list: &flowcontrolv1.FlowSchemaList{}},
	{
		kind:   flowControlKind("PriorityLevelConfiguration"),
		object: &flowcontrolv1.PriorityLevelConfiguration{}, list: &flowcontrolv1.PriorityLevelConfigurationList{},
	},
}

func podFields(object runtime.Object) fields.Set {
	pod := object.(*corev1.Pod)
	return fields.Set{"spec.nodeName": pod.Spec.NodeName, "status.phase": string(pod.Status.Phase)}
}

func eventFields(object runtime.Object) fields.Set {
	return fields.Set{"involvedObject.name": object.(*corev1.Event).InvolvedObject.Name}
}

func serviceFields(object runtime.Object) fields.Set {
	service := object.(*corev1.Service)
	return fields.Set{"spec.clusterIP": service.Spec.ClusterIP, "spec.type": string(service.Spec.Type)}
}

func (r resource) names() (plural, singular schema.GroupResource) {
	many, one := meta.UnsafeGuessKindToResource(r.kind)
	return many.GroupResource(), one.GroupResource()
}

func (r resource) attributes(object runtime.Object) (labels.Set, fields.Set, error) {
	metadata, err := meta.Accessor(object)
	if err != nil {
		return nil, nil, err
	}
	selectable := fields.Set{}
	if r.fields != nil {
		selectable = r.fields(object)
	}
	selectable["metadata.name"] = metadata.GetName()
	selectable["metadata.namespace"] = metadata.GetNamespace()
	return metadata.GetLabels(), selectable, nil
}

func installResources(server *genericapiserver.GenericAPIServer, storageOptions generic.RESTOptionsGetter, eventTTL time.Duration) error {
	served := map[string]map[string]rest.Storage{}
	for _, r := range resources {
		store, err := newStore(r, storageOptions, eventTTL)
		if err != nil {
			return err
		}
		plural, _ := r.names()
		if served[plural.Group] == nil {
			served[plural.Group] = map[string]rest.Storage{}
		}
		served[plural.Group][plural.Resource] = store
		if hasStatus(r.object) {
			served[plural.Group][plural.Resource+"/status"] = newStatusStore(r, store)
		}
	}
	for group, stores := range served {
		info := genericapiserver.NewDefaultAPIGroupInfo(group, scheme, runtime.NewParameterCodec(scheme), codecs)
		info.VersionedResourcesStorageMap["v1"] = stores
		var err error
		if group == corev1.GroupName {
			err = server.InstallLegacyAPIGroup(genericapiserver.DefaultLegacyAPIPrefix, &info)
		} else {
			err = server.InstallAPIGroup(&info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
