package orielcdk

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// Subnet groups, in CIDR allocation order. A tier with a route only appends groups, so changing tiers replaces
// no subnet.
const (
	isolatedSubnets = "Isolated"
	egressSubnets   = "Egress"
	publicSubnets   = "Public"
	firewallSubnets = "Firewall"
)

const (
	zoneCount   = 2
	defaultCIDR = "10.0.0.0/16"
	// subnetIndexBits has room for the four groups in both zones.
	subnetIndexBits = 3
)

// addVPC creates the stack's own VPC, with DNS Firewall.
func (s *Stack) addVPC() {
	n := s.network
	n.hasNAT = needsInternetRoute(s.props, n.hostnames)
	hasFirewall := n.hasNAT && s.props.Egress == EgressFirewall
	s.VPC = n.createVPC(cmp.Or(s.props.VPC.CIDR, defaultCIDR), hasFirewall)
	n.vpc = s.VPC
	n.isolated = n.selectSubnets(isolatedSubnets)
	n.routed = n.isolated
	n.securityGroup = n.newSecurityGroup("Functions")
	n.securityGroup.AddEgressRule(awsec2.Peer_AnyIpv4(), awsec2.Port_HTTPS(), jsii.String("HTTPS only"), nil)
	n.addDNSFirewall(*s.CDK.StackName())

	if len(s.listSecrets(route.Tools)) > 0 {
		hostname := s.serviceHostname("secretsmanager")
		n.allowNames(hostname)
		if n.hasNAT {
			n.hostnames = sortUnique(n.hostnames, []string{hostname})
		} else if s.props.Egress != EgressProxy {
			s.addSecretsEndpoint()
		}
	}
	n.allowNames(n.hostnames...)
	// DNS Firewall is updated before the functions, so a change of tier must not block what their previous
	// configuration uses: exact hostnames, whose queries carry no data, and the proxy's endpoint.
	n.allowNames(slices.DeleteFunc(s.listHostnames(route.Tools), func(hostname string) bool { return strings.HasPrefix(hostname, "*") })...)
	n.allowNames("*.lambda." + *s.CDK.Region() + ".vpce.amazonaws.com")

	if n.hasNAT {
		n.routed = n.selectSubnets(egressSubnets)
		s.costs.add("NAT gateway", priceNAT)
	}
	if hasFirewall {
		n.addNetworkFirewall(*s.CDK.StackName())
		s.costs.add("Network Firewall", priceNetworkFirewall)
	}
}

func (n *network) createVPC(cidr string, hasFirewall bool) awsec2.Vpc {
	subnetBits := max(24, netip.MustParsePrefix(cidr).Bits()+subnetIndexBits)
	var groups []*awsec2.SubnetConfiguration
	addGroup := func(name string, subnetType awsec2.SubnetType) *awsec2.SubnetConfiguration {
		group := &awsec2.SubnetConfiguration{Name: &name, SubnetType: subnetType, CidrMask: jsii.Number(subnetBits)}
		groups = append(groups, group)
		return group
	}
	natGatewayCount := 0
	addGroup(isolatedSubnets, awsec2.SubnetType_PRIVATE_ISOLATED)
	if n.hasNAT {
		natGatewayCount = 1
		addGroup(egressSubnets, awsec2.SubnetType_PRIVATE_WITH_EGRESS)
		addGroup(publicSubnets, awsec2.SubnetType_PUBLIC).MapPublicIpOnLaunch = jsii.Bool(false)
	}
	if hasFirewall {
		addGroup(firewallSubnets, awsec2.SubnetType_PRIVATE_WITH_EGRESS)
	}
	return awsec2.NewVpc(n.scope, jsii.String("VPC"), &awsec2.VpcProps{
		IpAddresses:         awsec2.IpAddresses_Cidr(&cidr),
		MaxAzs:              jsii.Number(zoneCount),
		NatGateways:         jsii.Number(natGatewayCount),
		SubnetConfiguration: &groups,
		// The default security group is unused, and removing its rules requires a custom resource.
		RestrictDefaultSecurityGroup: jsii.Bool(false),
	})
}

func (n *network) selectSubnets(group string) []awsec2.ISubnet {
	return *n.vpc.SelectSubnets(&awsec2.SubnetSelection{SubnetGroupName: &group}).Subnets
}

// importVPC uses an existing VPC, and changes nothing that its other workloads depend on: it adds no NAT gateway,
// DNS Firewall, private DNS name or gateway endpoint policy. The subnets may have an internet route, so under
// EgressProxy the security group is what blocks it.
func (s *Stack) importVPC() {
	n := s.network
	awscdk.Annotations_Of(n.scope).AcknowledgeWarning(jsii.String("@aws-cdk/aws-ec2:noSubnetRouteTableId"), nil)
	n.vpc = awsec2.Vpc_FromVpcAttributes(n.scope, jsii.String("ExistingVPC"), &awsec2.VpcAttributes{
		VpcId:             &s.props.VPC.ID,
		AvailabilityZones: s.CDK.AvailabilityZones(),
	})
	for i, id := range s.props.VPC.SubnetIDs {
		n.isolated = append(n.isolated, awsec2.Subnet_FromSubnetId(n.scope, jsii.Sprintf("ExistingSubnet%d", i+1), &id))
	}
	n.routed = n.isolated
	n.securityGroup = n.newSecurityGroup("Functions")
	if s.props.Egress == EgressProcess {
		n.securityGroup.AddEgressRule(awsec2.Peer_AnyIpv4(), awsec2.Port_HTTPS(), jsii.String("HTTPS only"), nil)
	}
}
