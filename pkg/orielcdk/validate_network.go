package orielcdk

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

const (
	// maxHostnames reserves 10 of a DNS Firewall domain list's 1,000 entries for AWS hostnames.
	maxHostnames = 990
	// maxProxyVariableBytes is Lambda's 4 KB limit on a function's environment, less the variables' names.
	maxProxyVariableBytes = 4000
	// maxExistingSecurityGroups leaves two of a function's five security groups for the stack's own.
	maxExistingSecurityGroups = 3
	maxSubnets                = 16
	// AWS allows a VPC of up to /16, and a subnet of at least /28.
	minCIDRBits = 16
	maxCIDRBits = 28 - subnetIndexBits
)

func (errs *validationErrors) validateNetwork(app *declaration.App, props Props) {
	errs.addIf(props.Egress < EgressProxy || props.Egress > EgressProcess,
		"unknown Props.Egress %d: use EgressProxy, EgressDNS, EgressFirewall or EgressProcess", props.Egress)
	for _, hostname := range props.ExtraHosts {
		err := egress.ValidateHostname(hostname)
		errs.addIf(err != nil && !*awscdk.Token_IsUnresolved(hostname), "in Props.ExtraHosts, %w", err)
	}
	hostnameCount := len(sortUnique(app.Egress(), props.ExtraHosts))
	errs.addIf(hostnameCount > maxHostnames && props.Egress != EgressProcess,
		"the handlers declare %d hostnames, and the network's allowlist is limited to %d: use wildcards, or EgressProcess", hostnameCount, maxHostnames)

	hostnames, services := egress.SplitEntries(app.Egress())
	proxyBytes := len(strings.Join(slices.AppendSeq(hostnames, maps.Values(props.Secrets)), " "))
	errs.addIf(proxyBytes > maxProxyVariableBytes && props.StackProps.Env.Region != nil && selectTier(props) == EgressProxy,
		"the handlers' hostnames and the secrets' ARNs total %d bytes, and the egress proxy's limit is %d: use wildcards, or EgressDNS", proxyBytes, maxProxyVariableBytes)

	if props.VPC.ID != "" {
		errs.validateExistingVPC(props)
		return
	}
	vpc := props.VPC
	errs.addIf(len(vpc.SubnetIDs)+len(vpc.SecurityGroupIDs)+len(vpc.RouteTableIDs) > 0, "Props.VPC describes an existing VPC, but has no ID: set it")
	errs.addIf(props.Egress == EgressProcess && (len(services) > 0 || vpc.CIDR != ""),
		"EgressProcess creates no VPC, which a private service or Props.VPC.CIDR needs: use another tier, or set Props.VPC.ID")
	errs.addIf(vpc.CIDR != "" && !isValidCIDR(vpc.CIDR),
		`%q in Props.VPC.CIDR is not a private IPv4 range from /%d to /%d: write it as "10.42.0.0/20"`, vpc.CIDR, minCIDRBits, maxCIDRBits)
}

func isValidCIDR(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err == nil && prefix == prefix.Masked() && prefix.Bits() >= minCIDRBits && prefix.Bits() <= maxCIDRBits &&
		slices.ContainsFunc(egress.PrivateRanges, func(private string) bool { return netip.MustParsePrefix(private).Overlaps(prefix) })
}

func (errs *validationErrors) validateExistingVPC(props Props) {
	vpc := props.VPC
	errs.addIf(vpc.CIDR != "", "Props.VPC has both ID and CIDR: set ID for an existing VPC, or CIDR for a new one")
	errs.addIf(len(vpc.SubnetIDs) == 0 || len(vpc.SubnetIDs) > maxSubnets, "list from 1 to %d private subnets in Props.VPC.SubnetIDs", maxSubnets)
	errs.addIf(len(vpc.SecurityGroupIDs) > maxExistingSecurityGroups, "list at most %d groups in Props.VPC.SecurityGroupIDs", maxExistingSecurityGroups)
	errs.addIf(props.Egress == EgressDNS || props.Egress == EgressFirewall,
		"EgressDNS and EgressFirewall would filter every workload in an existing VPC: use EgressProxy or EgressProcess")
	errs.addIf(props.StackProps.Env.Account == nil, "an existing VPC needs the stack's account: give the cdk command credentials, or set Props.StackProps.Env")
	validateIDs := func(prefix string, ids ...string) {
		for _, id := range ids {
			errs.addIf(!strings.HasPrefix(id, prefix) && !*awscdk.Token_IsUnresolved(id), "%q in Props.VPC is not an ID that starts with %q", id, prefix)
		}
	}
	validateIDs("vpc-", vpc.ID)
	validateIDs("subnet-", vpc.SubnetIDs...)
	validateIDs("sg-", vpc.SecurityGroupIDs...)
	validateIDs("rtb-", vpc.RouteTableIDs...)
}
