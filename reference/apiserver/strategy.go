package main

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"
)

// strategy accepts any object whose metadata is valid.
type strategy struct {
	runtime.ObjectTyper
	names.NameGenerator
	updatePolicy
	namespaced bool
	// The field that an update leaves as it was, if the object has a status.
	kept string
}

func newStrategy(r resource, kept string) strategy {
	return strategy{ObjectTyper: scheme, NameGenerator: names.SimpleNameGenerator, namespaced: r.namespaced, kept: kept}
}

func (s strategy) NamespaceScoped() bool { return s.namespaced }

func (s strategy) PrepareForUpdate(_ context.Context, object, old runtime.Object) {
	if hasStatus(object) {
		fieldOf(object, s.kept).Set(fieldOf(old, s.kept))
	}
}

func (strategy) PrepareForCreate(context.Context, runtime.Object) {}

func (strategy) Canonicalize(runtime.Object) {}

func (strategy) Validate(context.Context, runtime.Object) field.ErrorList { return nil }

func (strategy) ValidateUpdate(_ context.Context, _, _ runtime.Object) field.ErrorList { return nil }

func (strategy) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }

func (strategy) WarningsOnUpdate(_ context.Context, _, _ runtime.Object) []string { return nil }

func hasStatus(object runtime.Object) bool {
	return fieldOf(object, "Status").IsValid()
}

func fieldOf(object runtime.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}
