// An informer on nodes with client-go's defaults, for recording what its reflector does under faults.
// It takes a label selector, and prints the names that it holds after each change.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	informers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: informer KUBECONFIG SELECTOR")
	}
	config, err := clientcmd.BuildConfigFromFlags("", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	// As kube-scheduler has them, from which the earlier releases were recorded.
	config.QPS, config.Burst = 50, 100
	informer := informers.NewFilteredNodeInformer(kubernetes.NewForConfigOrDie(config), 0, nil, func(options *metav1.ListOptions) {
		options.LabelSelector = os.Args[2]
	})
	printView := func(any) { fmt.Println("view", slices.Sorted(slices.Values(informer.GetStore().ListKeys()))) }
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: printView, DeleteFunc: printView}); err != nil {
		log.Fatal(err)
	}
	informer.Run(wait.NeverStop)
}
