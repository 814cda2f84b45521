package main

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/client-go/tools/cache"
)

func newStore(r resource, storageOptions generic.RESTOptionsGetter, eventTTL time.Duration) (*registry.Store, error) {
	plural, singular := r.names()
	store := &registry.Store{
		NewFunc:                   r.object.DeepCopyObject,
		NewListFunc:               r.list.DeepCopyObject,
		DefaultQualifiedResource:  plural,
		SingularQualifiedResource: singular,
		CreateStrategy:            newStrategy(r, "Status"),
		UpdateStrategy:            newStrategy(r, "Status"),
		DeleteStrategy:            scheme,
		ReturnDeletedObject:       r.returnsDeleted,
		TableConvertor:            rest.NewDefaultTableConvertor(plural),
	}
	if r.graceful {
		store.DeleteStrategy = gracefulDeletion{scheme}
	}
	if r.expires {
		store.TTLFunc = func(runtime.Object, uint64, bool) (uint64, error) { return uint64(eventTTL.Seconds()), nil }
	}
	options := &generic.StoreOptions{RESTOptions: storageOptions, AttrFunc: r.attributes}
	if r.indexedField != "" {
		addIndex(r, store, options)
	}
	return store, store.CompleteWithOptions(options)
}

func addIndex(r resource, store *registry.Store, options *generic.StoreOptions) {
	valueOf := func(object runtime.Object) string { return r.fields(object)[r.indexedField] }
	options.TriggerFunc = storage.IndexerFuncs{r.indexedField: valueOf}
	options.Indexers = &cache.Indexers{
		storage.FieldIndex(r.indexedField): func(object any) ([]string, error) {
			return []string{valueOf(object.(runtime.Object))}, nil
		},
	}
	store.PredicateFunc = func(label labels.Selector, field fields.Selector) storage.SelectionPredicate {
		return storage.SelectionPredicate{Label: label, Field: field, GetAttrs: r.attributes, IndexFields: []string{r.indexedField}}
	}
}

// statusStore has only the verbs of a status subresource.
type statusStore struct {
	rest.Patcher
}

func newStatusStore(r resource, store *registry.Store) statusStore {
	status := *store
	status.UpdateStrategy = newStrategy(r, "Spec")
	return statusStore{&status}
}

// Update never creates the object, even for a server-side apply.
func (s statusStore) Update(
	ctx context.Context, name string, info rest.UpdatedObjectInfo,
	validateCreate rest.ValidateObjectFunc, validateUpdate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	return s.Patcher.Update(ctx, name, info, validateCreate, validateUpdate, false, options)
}

// Destroy leaves the storage to the store that it is shared with.
func (statusStore) Destroy() {}

type gracefulDeletion struct {
	runtime.ObjectTyper
}

func (gracefulDeletion) CheckGracefulDelete(_ context.Context, _ runtime.Object, options *metav1.DeleteOptions) bool {
	if options.GracePeriodSeconds == nil {
		// There is no kubelet to wait for.
		options.GracePeriodSeconds = new(int64)
	}
	return true
}
