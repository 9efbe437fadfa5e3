package main

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// A video's passage ends with the first sentence to end after minSpanSeconds, or else after maxSpanSeconds.
const (
	minSpanSeconds = 30
	maxSpanSeconds = 60
)

// caption is a transcript line and its start time in seconds.
type caption struct {
	second int
	text   string
}

// parseTranscript reads WebVTT and SRT, which differ only in what is ignored here.
func parseTranscript(f file) (passages []source.Passage, err error) {
	title, captions, err := readCues(f)
	if err != nil {
		return nil, err
	}
	video := source.Passage{Kind: source.Video, Title: cmp.Or(title, f.getDefaultTitle()), File: f.name, URL: f.link}
	for _, line := range captions {
		for _, part := range splitPassage(video, []string{line.text}) {
			part.Seconds = []int{line.second}
			if last := len(passages) - 1; last >= 0 && canAppend(passages[last], part) {
				passages[last].Text += "\n" + part.Text
				passages[last].Seconds = append(passages[last].Seconds, line.second)
			} else {
				passages = append(passages, part)
			}
		}
	}
	return passages, nil
}

func canAppend(passage, next source.Passage) bool {
	span := next.Seconds[0] - passage.Seconds[0]
	sentenceEnded := strings.TrimRight(passage.Text, ".?!。") != passage.Text
	return len(passage.Text)+len(next.Text) < maxPassageBytes && (span < minSpanSeconds || span < maxSpanSeconds && !sentenceEnded)
}

func readCues(f file) (title string, captions []caption, err error) {
	const timestamp = `(?:(\d{1,3}):)?([0-5]?\d):([0-5]?\d)(?:[.,]\d+)?`
	var (
		timing = regexp.MustCompile(`^` + timestamp + `\s*-->\s*` + timestamp + `(?:\s|$)`)
		// timingLike also matches malformed cue timings.
		timingLike    = regexp.MustCompile(`^-?\d+:\S+\s*[-–—]*>|-->\s*\d+:|^\d+:\d+:\d+[.,]\d+`)
		metadataBlock = regexp.MustCompile(`^(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)`)
		markup        = regexp.MustCompile(`(?i)</?(?:[biucv]|lang|ruby|rt|font)(?:[ .][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}`)
	)
	lines := strings.Split(strings.TrimRight(f.text, " \t\n\x1a"), "\n")
	getLine := func(i int) string {
		if i < 0 || i >= len(lines) {
			return ""
		}
		return strings.TrimSpace(lines[i])
	}
	header, isWebVTT := strings.CutPrefix(strings.TrimSpace(f.text), "WEBVTT")
	if isWebVTT {
		header, _, _ = strings.Cut(header, "\n")
		title = strings.Trim(strings.TrimPrefix(header, " FILE"), " \t-")
	}
	second, inMetadata := -1, false
	for i := range lines {
		line := getLine(i)
		_, atoiErr := strconv.Atoi(line)
		switch start := timing.FindStringSubmatch(line); {
		case start != nil:
			second, inMetadata = 0, false
			for _, part := range start[1:4] {
				n, _ := strconv.Atoi(part) // absent hours are zero
				second = second*60 + n
			}
		case line == "":
			inMetadata = false
		case inMetadata || isWebVTT && getLine(i-1) == "" && metadataBlock.MatchString(line):
			inMetadata = true
		case timingLike.MatchString(line):
			return "", nil, newParseError(f.name, i+1, "%q is not a cue's timing; write it as 00:01:02.500 --> 00:01:05.000", source.Truncate(line, 80))
		case timingLike.MatchString(getLine(i+1)) && (atoiErr == nil || isWebVTT && i > 0 && lines[i-1] == ""):
			// The next cue's number or name.
		case second < 0 && atoiErr != nil:
			return "", nil, newParseError(f.name, i+1, "%q comes before any cue; start with a timing such as 00:00:01.000 --> 00:00:04.000", source.Truncate(line, 80))
		case second >= 0:
			// In rolling captions, each cue repeats the last line of the previous cue.
			text := source.CollapseSpace(html.UnescapeString(markup.ReplaceAllString(line, "")))
			if text != "" && (captions == nil || captions[len(captions)-1].text != text) {
				captions = append(captions, caption{second, text})
			}
		}
	}
	return title, captions, nil
}
