package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server/collection"
	"github.com/oriel/oriel/pkg/internal/server/storage"
	"github.com/oriel/oriel/pkg/internal/server/views"
)

// UserDataSource is a feature that stores data for each user.
type UserDataSource struct {
	// Name is the feature's member in an export, such as "files".
	Name string
	// Export returns a value to encode as JSON. It must contain no credentials.
	Export func(ctx context.Context, userID string) (any, error)
	// Delete must be idempotent. It runs before the user's partition of the table is
	// emptied, and may be nil if the feature stores nothing elsewhere.
	Delete func(ctx context.Context, userID string) error
}

// AddUserDataSource includes source in the export and deletion of a user's data.
// It replaces an earlier source with the same name.
func (s *Server) AddUserDataSource(source UserDataSource) {
	if s.userDataSources == nil {
		s.userDataSources = map[string]UserDataSource{}
	}
	s.userDataSources[source.Name] = source
}

// ValidateUserID rejects a value that [auth.User.ID] cannot have returned, such as a subject.
func ValidateUserID(userID string) error {
	if len(userID) != 2*sha256.Size || strings.Trim(userID, "0123456789abcdef") != "" {
		return fmt.Errorf("%s is not a user ID; pass the result of User.ID", protocol.Excerpt(userID))
	}
	return nil
}

// userStores are the stores that the app has. A field is zero if the app does not use it.
type userStores struct {
	partition collection.Partition
	bucket    storage.Bucket
}

func (s *Server) openUserStores(ctx context.Context, userID string) (stores userStores, err error) {
	if err := ValidateUserID(userID); err != nil {
		return stores, err
	}
	if call := CallFromContext(ctx); call != nil && (call.Definition.Kind == declaration.ResourceHandler || call.Definition.Kind == declaration.PromptHandler) {
		return stores, fmt.Errorf("%s may not export or delete a user's data; do that in a tool or an HTTP route", &call.Definition)
	}
	if _, isMissing := s.Runtime().Jobs.(storage.Missing); !isMissing {
		stores.bucket = s.runtime.Jobs
	}
	if s.usesTable {
		store, err := s.Table()
		stores.partition = collection.UserPartition(store, userID)
		return stores, err
	}
	return stores, nil
}

// DeleteUserData deletes everything that is stored for a user. After an error, calling it again resumes.
func (s *Server) DeleteUserData(ctx context.Context, userID string) error {
	stores, err := s.openUserStores(ctx, userID)
	if err != nil {
		return err
	}
	// Jobs are first, since a running one could store more.
	if stores.bucket != nil {
		currentJobID, _ := ctx.Value(jobIDKey{}).(string)
		if err := s.openJobs().DeleteUserJobs(ctx, userID, currentJobID); err != nil {
			return err
		}
		if err := views.DeleteUserState(ctx, stores.bucket, userID); err != nil {
			return fmt.Errorf("deleting view state: %w", err)
		}
	}
	for name, source := range s.userDataSources {
		if source.Delete == nil {
			continue
		}
		if err := source.Delete(ctx, userID); err != nil {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
	}
	if stores.partition.Table == nil {
		return nil
	}
	return stores.partition.DeleteAll(ctx)
}
