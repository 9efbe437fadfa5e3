package orielcdk

import "github.com/aws/aws-cdk-go/awscdk/v2"

// Props are the deployment settings that do not derive from the app's declaration. The zero value is
// deployable.
type Props struct {
	// StackProps are passed to the CDK stack. If Env is nil, the stack uses the account and Region of the cdk
	// command.
	StackProps awscdk.StackProps
	// Dir is any directory in the project. The default is the working directory.
	Dir string

	// Environment is set on every function, since each declares the whole app at start-up. Empty values are
	// omitted.
	Environment map[string]string
	// Secrets maps each name that handlers pass to oriel.Secret to the complete ARN of a Secrets Manager secret.
	// Empty values are omitted.
	Secrets map[string]string
	// BearerVersion rotates the bearer token whenever its value changes.
	BearerVersion int

	// Egress selects how the network enforces the handlers' hostname allowlists.
	Egress Egress
	// ExtraHosts are hostnames that tools connect to without oriel.HTTPClient, such as
	// "dynamodb.eu-west-1.amazonaws.com". S3 and DynamoDB in the stack's Region use free gateway endpoints.
	// Any other hostname needs an internet route, so it turns EgressProxy into EgressDNS or, in an existing
	// VPC, into EgressProcess.
	ExtraHosts []string
	// VPC is by default a new one.
	VPC VPC

	// RateLimits are enforced by WAF.
	RateLimits RateLimits
	// MaxJobs is the number of jobs that run at once, from 2 to 1,000. Others wait for up to an hour. The default
	// is 4, which leaves room for requests within a new account's Lambda concurrency quota of 10.
	MaxJobs int
	// Domain is by default CloudFront's own.
	Domain Domain
	// AlarmEmail is notified of every alarm, after its owner confirms the subscription.
	AlarmEmail string
	// MemoryMB is each function's memory, which also sets its share of a CPU. The default is 512.
	MemoryMB int
	// Buffered disables response streaming, for Regions where Lambda does not support it. Progress
	// notifications then arrive with the result, and a call times out after 29 seconds.
	Buffered bool
}

// Egress is a method of enforcing the handlers' hostname allowlists in the network. oriel.HTTPClient also enforces
// them under every method.
type Egress int

const (
	// EgressProxy runs the functions without an internet route. oriel.HTTPClient sends each request through a
	// proxy function that enforces the allowlist, so no code can bypass it. Request bodies are limited to 4 MiB.
	EgressProxy Egress = iota
	// EgressDNS gives a NAT gateway to the functions whose handlers declare hostnames, and DNS Firewall resolves
	// only those hostnames. Code that dials an IP address on port 443 bypasses it.
	EgressDNS
	// EgressFirewall adds Network Firewall, which checks each connection's TLS server name.
	EgressFirewall
	// EgressProcess creates no VPC. It costs nothing, and does not restrict code
	// that uses its own HTTP client.
	EgressProcess
)

// VPC selects the functions' VPC. Set CIDR for a new one, or the other fields for an existing one.
type VPC struct {
	// CIDR is a private IPv4 range from /16 to /25. The default is 10.0.0.0/16. Changing it replaces the VPC.
	CIDR string

	// ID is that of an existing VPC.
	ID string
	// SubnetIDs are private subnets of the VPC. The egress proxy's endpoint is in the first.
	SubnetIDs []string
	// SecurityGroupIDs are up to three groups, such as one that a database accepts. They are added to the functions
	// that run tools or have a private service. Their outbound rules apply in addition to the allowlist.
	SecurityGroupIDs []string
	// RouteTableIDs are the subnets' route tables, to which the stack adds gateway endpoints for S3 and DynamoDB.
	// Omit them if the subnets already reach those services.
	RouteTableIDs []string
}

// RateLimits are in requests per minute. Zero selects the default.
type RateLimits struct {
	// PerIP limits one IP address. The default is 300.
	PerIP int
	// PerHostedIP limits one IP address of Claude or ChatGPT, which many users share. The default is 3,000.
	PerHostedIP int
	// PerToken limits one Authorization header. The default is 600 with OAuth or Cognito. Other access
	// modes have no token for each user, and by default no such limit.
	PerToken int
	// Total limits all callers together, and so caps spending. The default is 12,000.
	Total int
}

// Domain configures a custom domain. Set ZoneID, CertificateARN or both.
type Domain struct {
	// Name is the hostname, such as "mcp.example.com".
	Name string
	// ZoneID is the Route 53 hosted zone in which to create the alias record for Name.
	ZoneID string
	// CertificateARN is an ACM certificate in us-east-1. Without it, one is issued through ZoneID.
	CertificateARN string
}
