package main

import (
	"fmt"

	crdserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	crdopenapi "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"
	openapi "k8s.io/kube-openapi/pkg/common"
	openapiutil "k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

var (
	scheme = newScheme()
	codecs = serializer.NewCodecFactory(scheme)
)

// kube-apiserver's internal types are not in any library, so each v1 type also stands for its internal one.
func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	for _, r := range resources {
		version := r.kind.GroupVersion()
		if !scheme.IsVersionRegistered(version) {
			metav1.AddToGroupVersion(scheme, version)
		}
		scheme.AddKnownTypes(version, r.object, r.list)
		scheme.AddKnownTypes(schema.GroupVersion{Group: version.Group, Version: runtime.APIVersionInternal}, r.object, r.list)
		utilruntime.Must(scheme.AddFieldLabelConversionFunc(r.kind, r.checkFieldLabel))
	}
	addFlowControlDefaults(scheme)
	return scheme
}

func (r resource) checkFieldLabel(label, value string) (string, string, error) {
	_, selectable, err := r.attributes(r.object)
	if err == nil && !selectable.Has(label) {
		err = fmt.Errorf("field label not supported: %s", label)
	}
	return label, value, err
}

// Field management needs a schema for each kind. Any fields will do.
func openAPIConfig() *openapi.OpenAPIV3Config {
	anyObject := spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}
	definitions := func(reference openapi.ReferenceCallback) map[string]openapi.OpenAPIDefinition {
		all := crdopenapi.GetOpenAPIDefinitions(reference)
		for _, r := range resources {
			all[openapiutil.GetCanonicalTypeName(r.object)] = openapi.OpenAPIDefinition{Schema: anyObject}
		}
		return all
	}
	return genericapiserver.DefaultOpenAPIV3Config(definitions, openapinamer.NewDefinitionNamer(scheme, crdserver.Scheme))
}
