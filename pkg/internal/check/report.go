package check

import (
	"cmp"
	"slices"
	"strings"
)

const reportFormat = 1

// Report contains the findings of a check, and what it skipped.
type Report struct {
	Format int    `json:"format"`
	Server string `json:"server"`
	// Protocols are the revisions that the server supports.
	Protocols []string `json:"protocols"`
	// Passed is whether the server could be checked and has no error.
	Passed bool `json:"passed"`
	// RequiresAuthentication means that the server required authentication, so most checks were skipped.
	RequiresAuthentication bool      `json:"locked,omitzero"`
	Findings               []Finding `json:"findings"`
	// Called lists the tools that were called; Rendered lists those whose views were rendered.
	Called      []string  `json:"called"`
	Rendered    []string  `json:"rendered"`
	Skipped     []Skipped `json:"skipped"`
	Screenshots []string  `json:"screenshots"`
	Catalog     Catalog   `json:"-"`
}

// Severity determines whether a finding fails the check.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is a violation of a rule.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Blocks contains the directories that would reject the app for this finding.
	Blocks Directories `json:"blocks,omitzero"`
	// Tool is empty if the finding applies to the whole server.
	Tool   string `json:"tool,omitempty"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
	// Source is the URL of the requirement, or of a report of the failure.
	Source string `json:"source"`
}

// Skipped is something that was not checked.
type Skipped struct {
	Tool   string `json:"tool,omitempty"`
	Reason string `json:"reason"`
}

// Directories is a set of hosts' app directories.
type Directories int

// The directories.
const (
	Claude Directories = 1 << iota
	ChatGPT
)

// Names lists the set's members.
func (d Directories) Names() (names []string) {
	if d&Claude != 0 {
		names = append(names, "Claude")
	}
	if d&ChatGPT != 0 {
		names = append(names, "ChatGPT")
	}
	return names
}

// MarshalJSON writes the set as a list of names.
func (d Directories) MarshalJSON() ([]byte, error) {
	return []byte(`["` + strings.ToLower(strings.Join(d.Names(), `","`)) + `"]`), nil
}

// Count returns the number of findings of one severity.
func (r *Report) Count(severity Severity) (count int) {
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// BreaksConversations reports whether an error is about a change since Options.Against.
func (r *Report) BreaksConversations() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Error && strings.HasPrefix(f.Rule, "change/") })
}

func (r *Report) finalize() *Report {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Rule, b.Rule))
	})
	r.Passed = !r.RequiresAuthentication && r.Count(Error) == 0
	return r
}
