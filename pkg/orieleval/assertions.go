package orieleval

import (
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// validateToolNames rejects a misspelled name, with which NeverCalls could not fail.
func validateToolNames(turn Turn, tools []tool) error {
	names := slices.Concat(turn.NeverCalls, turn.Repeatable)
	for _, call := range turn.Calls {
		names = append(names, call.Tool)
	}
	for _, name := range names {
		if !hasTool(tools, name) {
			return fmt.Errorf("orieleval: the turn %q names the tool %q, which the app does not offer to the model", turn.User, name)
		}
	}
	return nil
}

// evaluate describes each failed assertion.
func (t Turn) evaluate(response Response) (problems []string) {
	calls := slices.DeleteFunc(slices.Clone(response.Calls), func(call CallResult) bool { return call.Tool == protocol.JobStatusTool })
	if t.Calls != nil && !matchCalls(t.Calls, calls, t.AnyOrder) {
		problems = append(problems, fmt.Sprintf("expected the calls %v", t.Calls))
	}
	for index, call := range calls {
		if slices.Contains(t.NeverCalls, call.Tool) {
			problems = append(problems, fmt.Sprintf("%s is in NeverCalls", call.Tool))
		}
		if t.isUnexpectedRepeat(calls[:index], call) {
			problems = append(problems, fmt.Sprintf("%s was called again after it succeeded; make its text a complete answer, or list it in Repeatable", call.Tool))
		}
	}
	for _, substring := range t.TextContains {
		if !strings.Contains(strings.ToLower(response.Text), strings.ToLower(substring)) {
			problems = append(problems, fmt.Sprintf("expected %q in the final text", substring))
		}
	}
	if t.Check != nil {
		if err := t.Check(response); err != nil {
			problems = append(problems, err.Error())
		}
	}
	return problems
}

func (t Turn) isUnexpectedRepeat(earlierCalls []CallResult, call CallResult) bool {
	allowedCount := 0
	for _, expected := range t.Calls {
		if expected.Tool == call.Tool {
			allowedCount++
		}
	}
	successCount := 0
	for _, earlier := range earlierCalls {
		if earlier.Tool == call.Tool && earlier.step < call.step && !earlier.IsError {
			successCount++
		}
	}
	return successCount >= max(1, allowedCount) && !slices.Contains(t.Repeatable, call.Tool)
}

func matchCalls(expected []Call, actual []CallResult, anyOrder bool) bool {
	if !anyOrder || len(expected) != len(actual) {
		return slices.EqualFunc(expected, actual, Call.matches)
	}
	// One call may match several expectations, so this is a bipartite matching, found by augmenting paths.
	assigned := make([]*Call, len(actual))
	var assign func(expectation *Call, isVisited []bool) bool
	assign = func(expectation *Call, isVisited []bool) bool {
		for index, call := range actual {
			if isVisited[index] || !expectation.matches(call) {
				continue
			}
			isVisited[index] = true
			if assigned[index] == nil || assign(assigned[index], isVisited) {
				assigned[index] = expectation
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(expected, func(expectation Call) bool { return !assign(&expectation, make([]bool, len(actual))) })
}

func (c Call) matches(call CallResult) bool {
	var arguments map[string]jsontext.Value
	if c.Tool != call.Tool || protocol.Unmarshal(normalizeArguments(call.Arguments), &arguments) != nil {
		return false
	}
	for name, expected := range c.Arguments {
		if arguments[name] == nil || !matchValue(expected, arguments[name]) {
			return false
		}
	}
	return true
}

func matchValue(expected any, actual jsontext.Value) bool {
	if pattern, isPattern := expected.(*regexp.Regexp); isPattern {
		var text string
		return protocol.Unmarshal(actual, &text) == nil && pattern.MatchString(text)
	}
	encoded, err := protocol.Marshal(expected)
	// Digest ignores spacing and member order.
	return err == nil && protocol.Digest(protocol.Array(encoded)) == protocol.Digest(protocol.Array(actual))
}
