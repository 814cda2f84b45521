// The reference server stands in for kube-apiserver on releases for which the lab has none. It only wires up
// k8s.io/apiserver, so the watch cache, flow control and the storage layer are the release's own.
package main

import (
	"os"

	"github.com/spf13/cobra"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/component-base/cli"
	"k8s.io/component-base/version/verflag"

	// The metrics that kube-apiserver has of its clients, queues and version.
	_ "k8s.io/component-base/metrics/prometheus/clientgo"
	_ "k8s.io/component-base/metrics/prometheus/version"
)

func main() {
	options := newOptions()
	command := &cobra.Command{
		Use:          "kube-apiserver",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(*cobra.Command, []string) error {
			verflag.PrintAndExitIfRequested()
			if err := options.complete(); err != nil {
				return err
			}
			server, err := newServer(options)
			if err != nil {
				return err
			}
			return server.PrepareRun().RunWithContext(genericapiserver.SetupSignalContext())
		},
	}
	options.addFlags(command.Flags())
	verflag.AddFlags(command.Flags())
	os.Exit(cli.Run(command))
}
