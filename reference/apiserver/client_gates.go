//go:build !before_1_35

package main

import (
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	clientfeatures "k8s.io/client-go/features"
	"k8s.io/component-base/featuregate"
)

// As in kube-apiserver, --feature-gates and --emulated-version also set client-go's gates.
// WatchListClient decides how the server's caches and informers fill.
func init() {
	utilruntime.Must(clientfeatures.AddVersionedFeaturesToExistingFeatureGates(serverGates{}))
	clientfeatures.ReplaceFeatureGates(serverGates{})
}

type serverGates struct{}

func (serverGates) Enabled(name clientfeatures.Feature) bool {
	return utilfeature.DefaultFeatureGate.Enabled(featuregate.Feature(name))
}

func (serverGates) AddVersioned(gates map[clientfeatures.Feature]clientfeatures.VersionedSpecs) error {
	added := map[featuregate.Feature]featuregate.VersionedSpecs{}
	for name, specs := range gates {
		gate := featuregate.Feature(name)
		for _, spec := range specs {
			// The stage decides nothing that the lab can see.
			added[gate] = append(added[gate], featuregate.FeatureSpec{
				Version: spec.Version, Default: spec.Default, LockToDefault: spec.LockToDefault, PreRelease: featuregate.Beta,
			})
		}
	}
	return utilfeature.DefaultMutableFeatureGate.AddVersioned(added)
}
