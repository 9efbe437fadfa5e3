package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oriel/oriel/pkg/internal/check"
)

func printReport(out *terminal, report *check.Report) {
	if !report.RequiresAuthentication {
		out.printf("%s, over %s\n%s: %d called, %s rendered\n", out.colorize(bold, stripControlCharacters(cmp.Or(report.Server, "The server"))),
			strings.Join(report.Protocols, " and "), formatCount(len(report.Catalog.Tools), "tool"), len(report.Called), formatCount(len(report.Rendered), "view"))
	}
	// Group consecutive findings that have the same fix.
	for i, finding := range report.Findings {
		if i == 0 || !haveSameFix(finding, report.Findings[i-1]) {
			printHeading(out, finding)
		}
		out.printf("  %s\n", prefixToolName(out, finding.Tool, finding.Cause))
		if i == len(report.Findings)-1 || !haveSameFix(finding, report.Findings[i+1]) {
			out.printf("  %s %s\n  %s\n", out.colorize(green, "Fix:"), stripControlCharacters(finding.Remedy), out.colorize(dim, "See: "+finding.Source))
		}
	}
	if len(report.Skipped) > 0 {
		out.printf("\n%s\n", out.colorize(bold, "Not checked"))
	}
	for _, skipped := range report.Skipped {
		out.printf("  %s\n", prefixToolName(out, skipped.Tool, skipped.Reason))
	}
	if len(report.Screenshots) > 0 {
		out.printf("\n%s\n  %s\n", out.colorize(bold, "Screenshots"), strings.Join(report.Screenshots, "\n  "))
	}
	summary := out.colorize(green, "Passed")
	if report.RequiresAuthentication {
		summary = out.colorize(yellow, "Stopped at sign-in")
	} else if !report.Passed {
		summary = out.colorize(red, "Failed")
	}
	out.printf("\n%s: %s, %s.\n", summary, formatCount(report.Count(check.Error), "error"), formatCount(report.Count(check.Warning), "warning"))
}

func haveSameFix(a, b check.Finding) bool {
	return a.Rule == b.Rule && a.Severity == b.Severity && a.Remedy == b.Remedy
}

func printHeading(out *terminal, finding check.Finding) {
	severityColor := yellow
	blocks := ""
	if finding.Severity == check.Error {
		severityColor = red
	}
	if finding.Blocks != 0 {
		blocks = " (blocks a listing in " + strings.Join(finding.Blocks.Names(), " and ") + ")"
	}
	out.printf("\n%s %s%s\n", out.colorize(severityColor, string(finding.Severity)), out.colorize(bold, finding.Rule), blocks)
}

// prefixToolName prefixes text with tool, if that is not empty.
func prefixToolName(out *terminal, tool, text string) string {
	text = strings.ReplaceAll(stripControlCharacters(text), "\n", "\n    ")
	if tool == "" {
		return text
	}
	return out.colorize(cyan, stripControlCharacters(tool)) + ": " + text
}

func formatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
