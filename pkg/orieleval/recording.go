package orieleval

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// recordingFormat is the version of a recording file. Every later release must still read this one.
const recordingFormat = 1

const recordVariable = "ORIEL_EVAL_RECORD"

// recording contains everything that the model received and generated in one case.
type recording struct {
	Format int         `json:"format"`
	Model  string      `json:"model"`
	Tools  []tool      `json:"tools"`
	Runs   [][]message `json:"runs"`
}

// recorder either calls the model and records, or replays and checks that the model's input is unchanged.
type recorder struct {
	recording
	path     string
	isReplay bool
	volatile []*regexp.Regexp
}

var unsafeFileCharacters = regexp.MustCompile(`[^\pL\pN_/-]`)

func (s Suite) openRecorder(t testing.TB, c Case) *recorder {
	t.Helper()
	directory := cmp.Or(s.RecordingDir, "testdata/evals")
	r := &recorder{
		path:     filepath.Join(directory, unsafeFileCharacters.ReplaceAllString(t.Name(), "_")+".json"),
		volatile: append(slices.Clone(s.Volatile), randomID),
	}
	data, err := os.ReadFile(r.path)
	mustRecord := os.Getenv(recordVariable) == "1"
	switch {
	case mustRecord && !hasEndpoint():
		t.Fatalf("orieleval: %s is set, but neither OPENAI_API_KEY nor OPENAI_BASE_URL is", recordVariable)
	case errors.Is(err, fs.ErrNotExist) && !hasEndpoint():
		t.Skipf("there is no recording at %s and no model to make one; set OPENAI_API_KEY, and OPENAI_BASE_URL for another provider", r.path)
	case mustRecord || errors.Is(err, fs.ErrNotExist):
		r.recording = recording{Format: recordingFormat, Model: s.Model, Runs: make([][]message, c.Runs)}
		return r
	case err == nil:
		err = r.load(data, s.Model, c.Runs)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *recorder) load(data []byte, modelName string, runCount int) error {
	r.isReplay = true
	if err := json.Unmarshal(data, &r.recording); err != nil {
		return r.newStaleError("it cannot be parsed: " + err.Error())
	}
	switch {
	case r.Format != recordingFormat:
		return r.newStaleError(fmt.Sprintf("it has format version %d, and this release of Oriel reads version %d", r.Format, recordingFormat))
	case r.Model != modelName:
		return r.newStaleError(describeChange("the model", r.Model, modelName))
	case len(r.Runs) < runCount:
		return r.newStaleError(fmt.Sprintf("it has %d runs, and the case needs %d", len(r.Runs), runCount))
	}
	r.Runs = r.Runs[:runCount]
	return nil
}

func (r *recorder) startRun(runIndex int, tools []tool) (model, error) {
	placeholders := &placeholders{patterns: r.volatile}
	if r.isReplay {
		if changes := compareTools(r.Tools, tools); changes != "" {
			return nil, r.newStaleError(changes)
		}
		return r.replay(r.Runs[runIndex], placeholders), nil
	}
	r.Tools = tools
	generate, err := newOpenAIModel(r.Model, tools)
	run := &r.Runs[runIndex]
	return func(ctx context.Context, messages []message) (message, error) {
		generated, err := generate(ctx, messages)
		for _, m := range append(slices.Clone(messages[len(*run):]), generated) {
			*run = append(*run, placeholders.mask(m))
		}
		return generated, err
	}, err
}

func (r *recorder) replay(run []message, placeholders *placeholders) model {
	checkedCount := 0
	return func(_ context.Context, messages []message) (message, error) {
		if len(messages) >= len(run) && checkedCount >= len(run) {
			return message{}, r.newStaleError(fmt.Sprintf("the case has a new turn, %q", messages[len(messages)-1].Text))
		}
		for index := checkedCount; index < len(messages); index++ {
			if change := compareMessages(run[min(index, len(run)-1)], placeholders.mask(messages[index])); change != "" {
				return message{}, r.newStaleError(change)
			}
		}
		checkedCount = len(messages) + 1
		return placeholders.unmask(run[min(len(messages), len(run)-1)]), nil
	}
}

func (r *recorder) newStaleError(cause string) error {
	return fmt.Errorf("the recording %s is stale: %s\nRecord it again with %s=1 and OPENAI_API_KEY.", r.path, cause, recordVariable) //nolint:revive,staticcheck // shown as a test failure, never wrapped
}

func (r *recorder) save() error {
	if r.isReplay {
		return nil
	}
	data, err := json.Marshal(r.recording, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(r.path, append(data, '\n'), 0o644)
}

func (r *recorder) countTokens() (input, output int64) {
	for _, m := range slices.Concat(r.Runs...) {
		input += m.InputTokens
		output += m.OutputTokens
	}
	return input, output
}

func (r *recorder) describeMode() string {
	if r.isReplay {
		return "replayed"
	}
	return "recorded in " + r.path
}
