package main

import (
	"cmp"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// Flow control reads these fields without looking whether they are set. The values are those in the API's reference.
func addFlowControlDefaults(scheme *runtime.Scheme) {
	scheme.AddTypeDefaultingFunc(&flowcontrolv1.FlowSchema{}, func(object any) {
		spec := &object.(*flowcontrolv1.FlowSchema).Spec
		spec.MatchingPrecedence = cmp.Or(spec.MatchingPrecedence, 1000)
	})
	scheme.AddTypeDefaultingFunc(&flowcontrolv1.PriorityLevelConfiguration{}, func(object any) {
		spec := object.(*flowcontrolv1.PriorityLevelConfiguration).Spec
		if exempt := spec.Exempt; exempt != nil {
			exempt.NominalConcurrencyShares = cmp.Or(exempt.NominalConcurrencyShares, ptr.To[int32](0))
			exempt.LendablePercent = cmp.Or(exempt.LendablePercent, ptr.To[int32](0))
		}
		if limited := spec.Limited; limited != nil {
			limited.NominalConcurrencyShares = cmp.Or(limited.NominalConcurrencyShares, ptr.To[int32](30))
			limited.LendablePercent = cmp.Or(limited.LendablePercent, ptr.To[int32](0))
			if queuing := limited.LimitResponse.Queuing; queuing != nil {
				queuing.Queues = cmp.Or(queuing.Queues, 64)
				queuing.HandSize = cmp.Or(queuing.HandSize, 8)
				queuing.QueueLengthLimit = cmp.Or(queuing.QueueLengthLimit, 50)
			}
		}
	})
}
