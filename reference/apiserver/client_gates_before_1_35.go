//go:build before_1_35

package main

import (
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	clientfeatures "k8s.io/client-go/features"
	"k8s.io/component-base/featuregate"
)

// As in client_gates.go, for a client-go whose gates have no versions.
func init() {
	utilruntime.Must(clientfeatures.AddFeaturesToExistingFeatureGates(serverGates{}))
	clientfeatures.ReplaceFeatureGates(serverGates{})
}

type serverGates struct{}

func (serverGates) Enabled(name clientfeatures.Feature) bool {
	return utilfeature.DefaultFeatureGate.Enabled(featuregate.Feature(name))
}

func (serverGates) Add(gates map[clientfeatures.Feature]clientfeatures.FeatureSpec) error {
	added := map[featuregate.Feature]featuregate.FeatureSpec{}
	for name, spec := range gates {
		added[featuregate.Feature(name)] = featuregate.FeatureSpec{
			Default: spec.Default, LockToDefault: spec.LockToDefault, PreRelease: featuregate.Beta,
		}
	}
	return utilfeature.DefaultMutableFeatureGate.Add(added)
}
