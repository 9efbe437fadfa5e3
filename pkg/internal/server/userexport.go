package server

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/auth"
	"github.com/oriel/oriel/pkg/internal/server/collection"
	"github.com/oriel/oriel/pkg/internal/server/dedup"
	"github.com/oriel/oriel/pkg/internal/server/elicitation"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

type exportedResult struct {
	Tool   string         `json:"tool"`
	Result jsontext.Value `json:"result,omitzero"`
}

type exportedJob struct {
	ID        string                `json:"id"`
	Tool      string                `json:"tool"`
	Status    jobs.Status           `json:"status"`
	CreatedAt time.Time             `json:"created"`
	User      *auth.User            `json:"user"`
	ClientIP  string                `json:"clientIp,omitempty"`
	Arguments jsontext.Value        `json:"arguments,omitzero"`
	Responses elicitation.Responses `json:"answers,omitempty"`
	Result    jsontext.Value        `json:"result,omitzero"`
}

func newExportedJob(job *jobs.Job) exportedJob {
	exported := exportedJob{
		ID: job.ID, Tool: job.Call.Tool, Status: job.Status, CreatedAt: job.CreatedAt,
		User: job.Call.User, ClientIP: job.Call.ClientIP, Arguments: job.Call.Arguments, Responses: job.Call.Responses,
	}
	if job.Outcome.Result != nil {
		exported.Result = job.Outcome.Result.Object(protocol.LastLegacy).Encode()
	}
	return exported
}

// ExportUserData writes everything that is stored for a user to w, as one JSON object.
func (s *Server) ExportUserData(ctx context.Context, userID string, w io.Writer) error {
	stores, err := s.openUserStores(ctx, userID)
	if err != nil {
		return err
	}
	export := objectWriter{encoder: jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true))}
	export.writeToken(jsontext.BeginObject)
	if partition := stores.partition; partition.Table != nil {
		export.writeList("items", func() error {
			return partition.VisitItems(ctx, func(item collection.ExportedItem) error { return export.writeValue(item) })
		})
		export.writeList("deduplicatedResults", func() error {
			return dedup.VisitResults(ctx, partition.Table, partition.Name, func(tool string, result protocol.Result) error {
				return export.writeValue(exportedResult{tool, result.Object(protocol.LastLegacy).Encode()})
			})
		})
	}
	if stores.bucket != nil {
		export.writeList("jobs", func() error {
			return s.openJobs().VisitUserJobs(ctx, userID, func(job *jobs.Job) error { return export.writeValue(newExportedJob(job)) })
		})
		export.writeList("viewState", func() error {
			return views.VisitUserState(ctx, stores.bucket, userID, func(state jsontext.Value) error { return export.writeValue(state) })
		})
	}
	for _, name := range slices.Sorted(maps.Keys(s.userDataSources)) {
		export.writeMember(name, func() error {
			value, err := s.userDataSources[name].Export(ctx, userID)
			if err != nil {
				return err
			}
			return export.writeValue(value)
		})
	}
	export.writeToken(jsontext.EndObject)
	return export.err
}

// objectWriter streams a JSON object, so memory use does not grow with it. It writes nothing after its first error.
type objectWriter struct {
	encoder *jsontext.Encoder
	err     error
}

func (w *objectWriter) writeToken(token jsontext.Token) {
	if w.err == nil {
		w.err = w.encoder.WriteToken(token)
	}
}

func (w *objectWriter) writeValue(value any) error { return json.MarshalEncode(w.encoder, value) }

func (w *objectWriter) writeMember(name string, writeValue func() error) {
	w.writeToken(jsontext.String(name))
	if w.err != nil {
		return
	}
	if err := writeValue(); err != nil {
		w.err = fmt.Errorf("exporting %s: %w", name, err)
	}
}

func (w *objectWriter) writeList(name string, writeElements func() error) {
	w.writeMember(name, func() error {
		w.writeToken(jsontext.BeginArray)
		return writeElements()
	})
	w.writeToken(jsontext.EndArray)
}
