package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/egress"
	"github.com/oriel/oriel/pkg/internal/server/files"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// fileUsage is what the app declares about uploads and published files.
type fileUsage struct {
	// uploadLimits are keyed by tool, then by argument.
	uploadLimits map[string]map[string]protocol.UploadLimits
	// chatGPTTools accept files that are attached in ChatGPT.
	chatGPTTools []string
	stores       catalog[struct{}]
	openBucket   func() (files.Bucket, error)
}

// SetFileBucket sets the function that returns the bucket of uploads and published files. It may be nil.
func (s *Server) SetFileBucket(openBucket func() (files.Bucket, error)) {
	s.fileUsage.openBucket = openBucket
}

// AddUploadArguments declares a tool's upload arguments.
func (s *Server) AddUploadArguments(tool string, limits map[string]protocol.UploadLimits, acceptsChatGPTFiles bool) {
	usage := &s.fileUsage
	if usage.uploadLimits == nil {
		usage.uploadLimits = map[string]map[string]protocol.UploadLimits{}
	}
	usage.uploadLimits[tool] = limits
	if acceptsChatGPTFiles {
		usage.chatGPTTools = append(usage.chatGPTTools, tool)
	}
	s.addFilesToUserData()
}

// HasUploads reports whether some tool has an upload argument.
func (s *Server) HasUploads() bool { return len(s.fileUsage.uploadLimits) > 0 }

// AddFileStore reserves a store's name. The first store adds the route of every link.
func (s *Server) AddFileStore(name string) error {
	if err := addEntry(s, &s.fileUsage.stores, name, struct{}{}); err != nil || len(s.fileUsage.stores.keys) > 1 {
		return err
	}
	s.addFilesToUserData()
	return s.AddRoute(&Route{Pattern: files.LinkPattern, Public: true, Handler: http.HandlerFunc(serveFileLink)})
}

func (s *Server) addFilesToUserData() {
	s.AddUserDataSource(UserDataSource{
		Name: "files",
		Export: func(ctx context.Context, userID string) (any, error) {
			bucket, err := s.getFileBucket(ctx)
			if err != nil {
				return nil, err
			}
			origin := ""
			if call := CallFromContext(ctx); call != nil {
				origin = call.origin
			}
			return files.NewOwner(bucket, userID).Export(ctx, origin)
		},
		Delete: func(ctx context.Context, userID string) error {
			bucket, err := s.getFileBucket(ctx)
			if err != nil {
				return err
			}
			return files.NewOwner(bucket, userID).DeleteAll(ctx)
		},
	})
}

func (s *Server) describeFileUsage(app *declaration.App) {
	app.HasUploads = s.HasUploads()
	app.FileStores = s.fileUsage.stores.keys
	for _, tool := range s.fileUsage.chatGPTTools {
		app.OtherHandlers = append(app.OtherHandlers, declaration.Handler{
			Kind: "upload", Name: tool, Groups: []route.Group{route.Tools}, Egress: []string{files.ChatGPTHostname},
		})
	}
}

func (s *Server) getFileBucket(ctx context.Context) (files.Bucket, error) {
	if call := CallFromContext(ctx); call != nil && call.Tool == nil && call.Route == nil {
		return nil, errors.New("only tools and HTTP routes have access to files; move this code to one")
	}
	if s.fileUsage.openBucket == nil {
		return nil, errors.New("the app has no bucket for files; serve it with oriellambda or orieltest")
	}
	return s.fileUsage.openBucket()
}

// getUploads returns the caller's uploads.
func (c *Call) getUploads(ctx context.Context) (files.Owner, error) {
	bucket, err := c.Server.getFileBucket(ctx)
	if c.User == nil {
		return files.NewOwner(bucket, c.getIdentity().Principal), err
	}
	return files.NewOwner(bucket, c.User.ID()), err
}

// CreateUpload handles [protocol.UploadTool]. The caller needs the scopes of the tool that the file is for.
func CreateUpload(ctx context.Context, request protocol.UploadRequest) (protocol.UploadTarget, error) {
	call := CallFromContext(ctx)
	s := call.Server
	limits, found := s.fileUsage.uploadLimits[request.Tool][request.Argument]
	if !found {
		return protocol.UploadTarget{}, fmt.Errorf("tool %s has no argument %s of type oriel.Upload", protocol.Excerpt(request.Tool), protocol.Excerpt(request.Argument))
	}
	if rejection := s.authorizer.Authorize(call.User, s.Tool(request.Tool).Scopes, call.origin); rejection != nil {
		return protocol.UploadTarget{}, rejection
	}
	owner, err := call.getUploads(ctx)
	if err != nil {
		return protocol.UploadTarget{}, err
	}
	return owner.CreateUpload(ctx, request, limits)
}

// ResolveUpload returns the file that the caller passed as an argument of the running tool.
func (c *Call) ResolveUpload(ctx context.Context, argument string, reference protocol.FileReference) (*files.Upload, error) {
	owner, err := c.getUploads(ctx)
	if err != nil {
		return nil, err
	}
	hostnames := c.Tool.Egress
	if slices.Contains(c.Server.fileUsage.chatGPTTools, c.Tool.Name) {
		hostnames = append(slices.Clip(hostnames), files.ChatGPTHostname)
	}
	client := egress.NewClient(c.Tool.Name, hostnames, c.Server.runtime.Transport)
	return owner.ResolveUpload(ctx, reference, c.Server.fileUsage.uploadLimits[c.Tool.Name][argument], client)
}

// PublishFile stores body as a file of the user of ctx, if it has one, and returns its link.
func PublishFile(ctx context.Context, file files.Metadata, ttl time.Duration, body io.Reader) (string, error) {
	call := CallFromContext(ctx)
	if call == nil {
		return "", errors.New("the context belongs to no request; pass the handler's context to Publish")
	}
	bucket, err := call.Server.getFileBucket(ctx)
	if err != nil {
		return "", err
	}
	file.Expiry = time.Now().Add(ttl)
	return files.NewOwner(bucket, call.User.ID()).Publish(ctx, call.origin, file, body)
}

// serveFileLink redirects to the bucket, so a file's bytes never come from the app's origin.
func serveFileLink(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	call := CallFromContext(r.Context())
	var location string
	bucket, err := call.Server.getFileBucket(r.Context())
	if err == nil {
		location, err = files.ResolveLink(r, bucket)
	}
	switch {
	case errors.Is(err, storage.ErrNotFound):
		http.Error(w, "This file does not exist, or its link has expired. Ask for it again.", http.StatusNotFound)
	case err != nil:
		writeRouteError(w, call.exchange, &protocol.Error{Status: http.StatusServiceUnavailable, Cause: err})
	default:
		http.Redirect(w, r, location, http.StatusFound) //nolint:gosec // location is in the app's bucket
	}
}

// addFileOrigins adds the origins of uploads and links to the CSP in a view's _meta. They are known only
// in a deployment, so they are not part of the stored view.
func (c *Call) addFileOrigins(meta jsontext.Value) jsontext.Value {
	s := c.Server
	hasStores := len(s.fileUsage.stores.keys) > 0
	if !s.HasUploads() && !hasStores || s.fileUsage.openBucket == nil {
		return meta
	}
	bucket, err := s.fileUsage.openBucket()
	if err != nil {
		return meta // the transfer reports the error
	}
	connectOrigins := []string{bucket.Origin()}
	if !hasStores {
		return views.ExtendCSP(meta, connectOrigins, nil)
	}
	if c.origin != "" {
		connectOrigins = append(connectOrigins, c.origin)
	}
	return views.ExtendCSP(meta, connectOrigins, connectOrigins)
}
