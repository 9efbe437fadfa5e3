package orielcdk

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/route"
)

//go:embed probe.js
var probeJS string

// addProbe adds a function in the tools' subnets that has no in-process allowlist, so that it tests only the
// network's enforcement.
func (s *Stack) addProbe() {
	if s.props.Egress == EgressProcess {
		return
	}
	// The bucket is always reachable, and serves as a positive control.
	reachable := []string{s.bucketHostname(s.ViewsBucket)}
	var blocked []string
	for _, hostname := range sortUnique(s.listHostnames(route.Tools), s.network.hostnames) {
		switch {
		case hostname[0] == '*':
		case slices.Contains(s.network.hostnames, hostname):
			reachable = append(reachable, hostname)
		case findGatewayService(s.props, hostname) == "":
			blocked = append(blocked, hostname) // only the proxy reaches it
		}
	}
	probe := s.newScriptFunction("Probe", route.Tools, probeJS, 30*time.Second, map[string]*string{
		"REACHABLE": jsii.String(strings.Join(reachable, " ")),
		"BLOCKED":   jsii.String(strings.Join(blocked, " ")),
		// DNS Firewall does not see a connection to an IP address.
		"ADDRESS_IS_REACHABLE": jsii.String(strconv.FormatBool(s.network.hasNAT && s.props.Egress == EgressDNS)),
	})
	s.addOutput("EgressProbe", probe.FunctionArn(), "The function that checkdeploy invokes to test the egress allowlist")
}
