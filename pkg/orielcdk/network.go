package orielcdk

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsroute53resolver"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/egress"
)

// outsideVPC replaces the group of a function that needs the internet and runs no handler.
const outsideVPC route.Group = ""

type network struct {
	scope constructs.Construct
	vpc   awsec2.IVpc
	// isolated subnets have no internet route, and routed subnets have one if the tier needs it. In an existing
	// VPC, both are the given subnets.
	isolated, routed []awsec2.ISubnet
	// securityGroup is every function's. groupSecurityGroups are added for one function group.
	securityGroup       awsec2.SecurityGroup
	groupSecurityGroups map[route.Group][]awsec2.ISecurityGroup
	hasNAT              bool
	// hostnames are those that functions connect to without the proxy.
	hostnames []string
	// allowedNames is DNS Firewall's allowlist, and names its content. An existing VPC has none.
	names        []string
	allowedNames awsroute53resolver.CfnFirewallDomainList
	// gateways contains the gateway endpoint of each service in use. In an existing VPC, each is nil.
	gateways map[string]awsec2.GatewayVpcEndpoint
}

// selectTier returns the tier that props need. Only NAT gives a route to ExtraHosts without a gateway endpoint.
func selectTier(props Props) Egress {
	switch {
	case props.Egress != EgressProxy || !needsInternetRoute(props, props.ExtraHosts):
		return props.Egress
	case props.VPC.ID != "":
		return EgressProcess
	}
	return EgressDNS
}

// needsInternetRoute reports whether any of hostnames has no gateway endpoint.
func needsInternetRoute(props Props, hostnames []string) bool {
	return slices.ContainsFunc(hostnames, func(hostname string) bool { return findGatewayService(props, hostname) == "" })
}

// listHostnames returns the public hostnames of a group's handlers.
func (s *Stack) listHostnames(group route.Group) []string {
	hostnames, _ := egress.SplitEntries(s.app.GroupEgress(group))
	return hostnames
}

// needsEgress reports whether a group reaches a public hostname or Secrets Manager.
func (s *Stack) needsEgress(group route.Group) bool {
	return len(s.listHostnames(group)) > 0 || len(s.listSecrets(group)) > 0
}

func (s *Stack) addNetwork() {
	if s.props.Egress == EgressProcess && s.props.VPC.ID == "" {
		return
	}
	n := &network{
		scope:               constructs.NewConstruct(s.CDK, jsii.String("Network")),
		hostnames:           slices.Clone(s.props.ExtraHosts),
		groupSecurityGroups: map[route.Group][]awsec2.ISecurityGroup{},
		gateways:            map[string]awsec2.GatewayVpcEndpoint{},
	}
	s.network = n
	if s.props.Egress != EgressProxy {
		n.hostnames = sortUnique(n.hostnames, s.listHostnames(route.Tools))
	}
	if s.props.VPC.ID != "" {
		s.importVPC()
	} else {
		s.addVPC()
	}
	s.addGatewayEndpoints()
	s.allowBucket(s.ViewsBucket)
	if s.JobsBucket != nil {
		s.allowBucket(s.JobsBucket)
	}
	s.allowPrivateServices()
}

func sortUnique(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// serviceHostname returns the hostname of an AWS service in the stack's Region.
func (s *Stack) serviceHostname(service string) string {
	return service + "." + *s.CDK.Region() + ".amazonaws.com"
}

// allowPrivateServices opens the ports of each group's private services, to private addresses only.
func (s *Stack) allowPrivateServices() {
	n := s.network
	var existingGroups []awsec2.ISecurityGroup
	for i, id := range s.props.VPC.SecurityGroupIDs {
		existingGroups = append(existingGroups, awsec2.SecurityGroup_FromSecurityGroupId(n.scope, jsii.Sprintf("ExistingGroup%d", i+1), &id,
			&awsec2.SecurityGroupImportOptions{Mutable: jsii.Bool(false)}))
	}
	n.groupSecurityGroups[route.Tools] = existingGroups
	for _, function := range route.Functions() {
		_, services := egress.SplitEntries(s.app.GroupEgress(function.Group))
		if len(services) == 0 {
			continue
		}
		securityGroup := n.newSecurityGroup(capitalize(string(function.Group)) + "Services")
		for _, service := range services {
			n.allowNames(service.Hostname)
			for _, prefix := range egress.PrivateRanges {
				securityGroup.AddEgressRule(awsec2.Peer_Ipv4(&prefix), awsec2.Port_Tcp(jsii.Number(service.Port)), jsii.String("A private service"), nil)
			}
		}
		n.groupSecurityGroups[function.Group] = append([]awsec2.ISecurityGroup{securityGroup}, existingGroups...)
	}
}

func (n *network) newSecurityGroup(id string) awsec2.SecurityGroup {
	return awsec2.NewSecurityGroup(n.scope, &id, &awsec2.SecurityGroupProps{Vpc: n.vpc, AllowAllOutbound: jsii.Bool(false)})
}

// attachToVPC selects the subnets and security groups of a function of group.
func (s *Stack) attachToVPC(props *awslambda.FunctionProps, group route.Group) {
	n := s.network
	props.Vpc = n.vpc
	props.VpcSubnets = &awsec2.SubnetSelection{Subnets: &n.isolated}
	if group == route.Tools || s.needsEgress(group) {
		props.VpcSubnets.Subnets = &n.routed
	}
	props.SecurityGroups = new(append([]awsec2.ISecurityGroup{n.securityGroup}, n.groupSecurityGroups[group]...))
}

// grantNetworkInterfaces lets Lambda, but not the function's code, manage network interfaces with role. A
// function outside a VPC keeps the right to delete them: when a deployment takes it out of one, CloudFormation
// updates the role first.
func grantNetworkInterfaces(role awsiam.Role, isInVPC bool) {
	actions := []string{"ec2:DeleteNetworkInterface", "ec2:DescribeNetworkInterfaces"}
	if isInVPC {
		actions = append(actions, "ec2:CreateNetworkInterface", "ec2:DescribeSubnets", "ec2:AssignPrivateIpAddresses", "ec2:UnassignPrivateIpAddresses")
	}
	role.AddToPrincipalPolicy(newAllowStatement(jsii.String("*"), actions...))
	// Only calls from the function's code carry lambda:SourceFunctionArn.
	denyStatement := newAllowStatement(jsii.String("*"), actions...)
	denyStatement.SetEffect(awsiam.Effect_DENY)
	denyStatement.AddCondition(jsii.String("ArnLike"), map[string]any{"lambda:SourceFunctionArn": "arn:*:lambda:*:*:function:*"})
	role.AddToPrincipalPolicy(denyStatement)
}

// describeEgress states which layer enforces the allowlist, and what bypasses it.
func (s *Stack) describeEgress() string {
	var description string
	switch {
	case s.props.Egress == EgressProcess:
		description = "enforced only by oriel.HTTPClient. Code with its own client is not restricted."
	case s.props.Egress == EgressFirewall && s.network.hasNAT:
		description = "enforced by DNS Firewall and Network Firewall. Code that forges a TLS server name bypasses them."
	case s.network.hasNAT:
		description = "enforced by DNS Firewall. Code that dials an IP address bypasses it."
	case len(s.proxies) > 0:
		description = "enforced by the egress proxy. The functions cannot reach the internet in any other way."
	default:
		description = "no handler names a public hostname, and the functions cannot reach the internet."
	}
	if s.props.Egress == EgressProxy && len(s.props.VPC.SecurityGroupIDs) > 0 {
		description += " The outbound rules of " + strings.Join(s.props.VPC.SecurityGroupIDs, " and ") + " are exceptions."
	}
	return "Egress: " + description
}
