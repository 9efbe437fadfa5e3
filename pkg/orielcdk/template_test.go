package orielcdk

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	testAccount            = "111122223333"
	lambdaEndpointHostname = "vpce-0123-abcd.lambda.us-east-1.vpce.amazonaws.com"
)

// template is a synthesized CloudFormation template. It resolves references
// as a deployment would, with values derived from the resources' ids.
type template struct {
	Resources map[string]*resource
	Outputs   map[string]struct{ Value any }
	// attributes overrides the generated value of "Id.Attribute".
	attributes map[string]string
	// idsByReference maps each resource's Ref and Arn to its id.
	idsByReference map[string]string
	// dir is the cloud assembly, which contains the assets.
	dir string
}

type resource struct {
	Type           string
	Properties     map[string]any
	DependsOn      []string
	DeletionPolicy string
	Metadata       map[string]any

	id       string
	template *template
}

func readTemplate(path string) *template {
	t := &template{attributes: map[string]string{}, idsByReference: map[string]string{}, dir: filepath.Dir(path)}
	panicOnError(json.Unmarshal(must(os.ReadFile(path)), t))
	for id, r := range t.Resources {
		r.id = id
		r.template = t
	}
	for id := range t.Resources {
		t.idsByReference[t.attribute(id, "Ref")] = id
		t.idsByReference[t.attribute(id, "Arn")] = id
	}
	return t
}

// findByType returns the resources of a type, such as "S3::Bucket".
func (t *template) findByType(resourceType string) []*resource {
	var resources []*resource
	for _, id := range slices.Sorted(maps.Keys(t.Resources)) {
		if r := t.Resources[id]; strings.TrimPrefix(r.Type, "AWS::") == resourceType {
			resources = append(resources, r)
		}
	}
	return resources
}

// findByPath returns the resource that the construct at path created, or nil.
func (t *template) findByPath(path string) *resource {
	for _, r := range t.Resources {
		if r.name() == path {
			return r
		}
	}
	return nil
}

func (r *resource) name() string {
	_, path, _ := strings.Cut(toString(r.Metadata["aws:cdk:path"]), "/")
	return strings.TrimSuffix(path, "/Resource")
}

func (t *template) output(name string) string { return toString(t.resolve(t.Outputs[name].Value)) }

// findByReference returns the resource whose Ref or Arn resolves to value, or nil.
func (t *template) findByReference(value string) *resource {
	return t.Resources[t.idsByReference[value]]
}

func (t *template) attribute(id, name string) string {
	if value, ok := t.attributes[id+"."+name]; ok {
		return value
	}
	r := t.Resources[id]
	switch {
	case r == nil:
		return map[string]string{"AWS::Partition": "aws", "AWS::URLSuffix": "amazonaws.com", "AWS::StackId": "arn:stack/name/guid"}[id]
	case r.Type == "AWS::ApiGateway::Stage":
		return r.getString("StageName")
	case r.Type == "AWS::Cognito::UserPoolResourceServer":
		return r.getString("Identifier")
	case r.Type == "AWS::S3::Bucket" && name == "Arn":
		return "arn:aws:s3:::" + strings.ToLower(id)
	case name == "Ref":
		return strings.ToLower(id)
	case name == "DnsEntries":
		return "zone:" + lambdaEndpointHostname
	case name == "EndpointIds":
		return "zone:vpce-" + strings.ToLower(id)
	}
	return strings.ToLower(id + "." + name)
}

var secretReference = regexp.MustCompile(`\{\{resolve:secretsmanager:([^:]+):SecretString:::\}\}`)

func fakeSecretValue(ref string) string { return "value-of-the-secret-that-is-named-" + ref }

func (t *template) resolve(value any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i := range value {
			list[i] = t.resolve(value[i])
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for key := range value {
			object[key] = t.resolve(value[key])
		}
		for name, argument := range object {
			if name == "Ref" {
				return t.attribute(argument.(string), name)
			}
			if strings.HasPrefix(name, "Fn::") {
				return t.evaluateIntrinsic(name, toList(argument))
			}
		}
		return object
	}
	return value
}

func (t *template) evaluateIntrinsic(function string, arguments []any) any {
	switch function {
	case "Fn::GetAtt":
		return t.attribute(arguments[0].(string), arguments[1].(string))
	case "Fn::Join":
		text := strings.Join(toStrings(arguments[1]), arguments[0].(string))
		return secretReference.ReplaceAllString(text, fakeSecretValue("$1"))
	case "Fn::Split":
		var parts []any
		for part := range strings.SplitSeq(arguments[1].(string), arguments[0].(string)) {
			parts = append(parts, part)
		}
		return parts
	case "Fn::Select":
		return toList(arguments[1])[int(arguments[0].(float64))]
	case "Fn::GetStackOutput":
		return "output:" + toString(getPath(arguments[0], "OutputName"))
	case "Fn::GetAZs":
		return []any{"zone-a", "zone-b"}
	}
	panic("unsupported intrinsic function " + function)
}

func (r *resource) ref() string { return r.template.attribute(r.id, "Ref") }

// get returns the resolved property at a path such as "Integration.Uri", or nil.
func (r *resource) get(path string) any { return r.template.resolve(getPath(r.Properties, path)) }

func (r *resource) getString(path string) string { return toString(r.get(path)) }

func (r *resource) environment() map[string]string {
	variables := map[string]string{}
	values, _ := r.get("Environment.Variables").(map[string]any)
	for name, value := range values {
		variables[name] = toString(value)
	}
	return variables
}

func (r *resource) variableNames() []string { return slices.Sorted(maps.Keys(r.environment())) }

// dependsOn reports whether r depends on other, explicitly or through a reference.
func (r *resource) dependsOn(other *resource) bool {
	properties := string(must(json.Marshal(r.Properties)))
	return slices.Contains(r.DependsOn, other.id) || strings.Contains(properties, `"`+other.id+`"`)
}

// getPath returns the value at a dotted path. It descends into the first element of a list.
func getPath(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func toString(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// toList reads a property that may be a list, one value or absent.
func toList(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func toStrings(value any) []string {
	var texts []string
	for _, item := range toList(value) {
		texts = append(texts, toString(item))
	}
	return texts
}

// matchesWildcard matches value against an IAM or DNS Firewall wildcard pattern.
func matchesWildcard(pattern, value string) bool {
	// The wildcards of path.Match do not match "/".
	return must(path.Match(strings.ReplaceAll(pattern, "/", "|"), strings.ReplaceAll(value, "/", "|")))
}

func matchesAnyWildcard(patterns any, value string) bool {
	return slices.ContainsFunc(toStrings(patterns), func(pattern string) bool { return matchesWildcard(pattern, value) })
}

// allows reports whether the function's role permits action on arn.
func (r *resource) allows(action, arn string) bool {
	role := r.template.findByReference(r.getString("Role"))
	allowed := false
	for _, policy := range r.template.findByType("IAM::Policy") {
		if !slices.Contains(toStrings(policy.get("Roles")), role.ref()) {
			continue
		}
		for _, statement := range toList(policy.get("PolicyDocument.Statement")) {
			if !matchesAnyWildcard(getPath(statement, "Action"), action) || !matchesAnyWildcard(getPath(statement, "Resource"), arn) {
				continue
			}
			// Conditions are assumed true in Deny statements, and false in Allow statements.
			if getPath(statement, "Effect") == "Deny" {
				return false
			}
			allowed = allowed || getPath(statement, "Condition") == nil
		}
	}
	return allowed
}

// allowsAction reports whether a VPC endpoint's policy allows a principal of testAccount to perform action on arn.
func (r *resource) allowsAction(action, arn string) bool {
	return r != nil && slices.ContainsFunc(toList(r.get("PolicyDocument.Statement")), func(statement any) bool {
		conditions, _ := getPath(statement, "Condition.StringEquals").(map[string]any)
		for _, account := range conditions {
			if account != testAccount {
				return false
			}
		}
		return getPath(statement, "Effect") == "Allow" && matchesAnyWildcard(getPath(statement, "Action"), action) && matchesAnyWildcard(getPath(statement, "Resource"), arn)
	})
}

// listOutboundRules returns the port and destination of each rule of a function's security groups.
func (r *resource) listOutboundRules() []string {
	var descriptions []string
	for _, groupID := range toStrings(r.get("VpcConfig.SecurityGroupIds")) {
		group := r.template.findByReference(strings.TrimSuffix(groupID, ".groupid"))
		if group == nil {
			descriptions = append(descriptions, "rules of "+groupID)
			continue
		}
		rules := toList(group.get("SecurityGroupEgress"))
		for _, rule := range r.template.findByType("EC2::SecurityGroupEgress") {
			if rule.getString("GroupId") == groupID {
				rules = append(rules, r.template.resolve(rule.Properties))
			}
		}
		for _, rule := range rules {
			descriptions = append(descriptions, fmt.Sprint(getPath(rule, "ToPort"), " ",
				toString(getPath(rule, "CidrIp")), toString(getPath(rule, "DestinationSecurityGroupId")), toString(getPath(rule, "DestinationPrefixListId"))))
		}
	}
	slices.Sort(descriptions)
	return descriptions
}

// resolves reports whether DNS Firewall, if present, allows queries for name.
func (t *template) resolves(name string) bool {
	for _, association := range t.findByType("Route53Resolver::FirewallRuleGroupAssociation") {
		for _, rule := range sortByPriority(t.findByID(association.getString("FirewallRuleGroupId")).get("FirewallRules")) {
			if matchesAnyWildcard(t.findByID(toString(getPath(rule, "FirewallDomainListId"))).get("Domains"), name) {
				return getPath(rule, "Action") == "ALLOW"
			}
		}
	}
	return true
}

func sortByPriority(rules any) []any {
	return slices.SortedFunc(slices.Values(toList(rules)), func(a, b any) int { return int(getPath(a, "Priority").(float64) - getPath(b, "Priority").(float64)) })
}

func (t *template) findByID(value string) *resource {
	return t.findByReference(strings.TrimSuffix(value, ".id"))
}

// defaultRouteTargets lists the next hops from the function's subnets to the internet.
func (r *resource) defaultRouteTargets() []string {
	var targets []string
	for _, subnet := range toStrings(r.get("VpcConfig.SubnetIds")) {
		targets = append(targets, r.template.nextHop(subnet, "0.0.0.0/0"))
	}
	return slices.Compact(targets)
}

// nextHop returns "nat", "firewall", "internet" or "none".
func (t *template) nextHop(subnet, destination string) string {
	for _, association := range t.findByType("EC2::SubnetRouteTableAssociation") {
		for _, route := range t.findByType("EC2::Route") {
			if association.getString("SubnetId") != subnet || route.getString("RouteTableId") != association.getString("RouteTableId") ||
				route.getString("DestinationCidrBlock") != destination {
				continue
			}
			var hops []string
			for property, hop := range map[string]string{"NatGatewayId": "nat", "VpcEndpointId": "firewall", "GatewayId": "internet"} {
				if route.get(property) != nil {
					hops = append(hops, hop)
				}
			}
			return strings.Join(hops, " and ")
		}
	}
	return "none"
}

// getResourcePath returns the resource path of a REST method.
func (t *template) getResourcePath(method *resource) string {
	path := ""
	for r := t.findByReference(method.getString("ResourceId")); r != nil; r = t.findByReference(r.getString("ParentId")) {
		path = "/" + r.getString("PathPart") + path
	}
	return path
}
