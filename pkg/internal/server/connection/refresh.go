package connection

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/oauth2"

	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/util/ctxutil"
)

const (
	saveTimeout = 8 * time.Second
	// leaseDuration outlasts a refresh and its save, so a lease expires only if its process has stopped.
	leaseDuration = requestTimeout + saveTimeout + 2*time.Second
	// minRefreshTime prevents a refresh whose response would arrive after the process is frozen.
	minRefreshTime = 5 * time.Second
	// failureDelay lets concurrent calls share one failed refresh.
	failureDelay = 2 * time.Second
	pollInterval = 50 * time.Millisecond
)

// refreshResult is a grant's state after a refresh that sent usedRefreshToken.
type refreshResult struct {
	grant            grant
	usedRefreshToken string
}

// getCurrentGrant returns a grant whose access token is neither expired nor rejectedToken.
// A provider that rotates refresh tokens may revoke the grant if one is used twice, so only the
// process that has the grant's lease refreshes.
func (a Account) getCurrentGrant(ctx context.Context, rejectedToken string) (grant, error) {
	if unsaved, found := a.unsaved.LoadAndDelete(a.UserID); found {
		if err := a.saveRefreshResult(ctx, unsaved.(refreshResult)); err != nil {
			return grant{}, err
		}
	}
	for {
		stored, err := a.readUsableGrant(ctx)
		if err != nil {
			return grant{}, err
		}
		isUsable := stored.AccessToken != rejectedToken && !stored.isExpired()
		isLeased := time.Now().Before(stored.LeaseUntil)
		hasTime := a.Deadline.IsZero() || time.Until(a.Deadline) > minRefreshTime
		switch {
		case isUsable && (!stored.isRefreshDue() || isLeased || !hasTime || stored.RefreshToken == ""):
			return stored, nil
		case stored.RefreshToken == "":
			return grant{}, ErrNotConnected
		case isLeased && stored.Failure != "":
			return grant{}, publicError{fmt.Errorf("%s; the account is still connected, so try again later", stored.Failure)}
		case isLeased:
			err = ctxutil.Sleep(ctx, pollInterval)
		case !hasTime:
			return grant{}, publicError{fmt.Errorf("too little time remains to refresh the %s token; make the call again", a.Title)}
		default:
			stored, err = a.refresh(ctx, stored)
			if err == nil && stored.Failure == "" && !stored.IsRevoked {
				return stored, nil
			}
		}
		if err != nil && !table.IsRaceLost(err) {
			return grant{}, err
		}
	}
}

// refresh takes the lease, and stores and returns the outcome of one refresh, which may be a failure.
func (a Account) refresh(ctx context.Context, stored grant) (grant, error) {
	config, err := a.newConfig(ctx)
	if err != nil {
		return grant{}, err
	}
	// Cancelling the request could discard the only copy of a rotated refresh token.
	ctx = context.WithoutCancel(ctx)
	stored.LeaseUntil = time.Now().Add(leaseDuration)
	stored.Failure = ""
	stored, err = a.writeGrant(ctx, grantKey, stored, time.Time{})
	if err != nil {
		return grant{}, err
	}

	token, err := config.TokenSource(a.withTokenClient(ctx), &oauth2.Token{RefreshToken: stored.RefreshToken}).Token()
	if err != nil {
		err = a.describeTokenError(err)
	}
	result := refreshResult{stored, stored.RefreshToken}
	result.grant.LeaseUntil = time.Time{}
	switch {
	case err == nil:
		result.grant = result.grant.withToken(token)
	case errors.Is(err, errInvalidGrant):
		result.grant.IsRevoked = true
	default:
		slog.WarnContext(ctx, redact.ForLog(err), "connection", a.Name)
		result.grant.Failure, _ = redact.ForCaller(err)
		result.grant.LeaseUntil = time.Now().Add(failureDelay)
	}
	return result.grant, a.saveRefreshResult(ctx, result)
}

// saveRefreshResult retries until saveTimeout. If the table is still unavailable, the user's next
// call in this process continues.
func (a Account) saveRefreshResult(ctx context.Context, result refreshResult) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	for {
		_, err := a.writeGrant(ctx, grantKey, result.grant, time.Time{})
		if table.IsRaceLost(err) {
			var current grant
			current, err = a.readGrant(ctx, grantKey)
			if errors.Is(err, ErrNotConnected) || err == nil && !result.supersedes(current) {
				return nil
			}
			if err == nil {
				result.grant.revision = current.revision
				continue
			}
		}
		if err == nil {
			return nil
		}
		if ctxutil.Sleep(ctx, 4*pollInterval) != nil {
			a.unsaved.Store(a.UserID, result)
			return fmt.Errorf("storing the refreshed %s token: %w", a.Title, err)
		}
	}
}

// supersedes reports whether r has newer tokens than current, which was written after r's lease expired.
// That writer may have marked the grant revoked, because it sent a refresh token that r had already used.
func (r refreshResult) supersedes(current grant) bool {
	return current.ID == r.grant.ID && current.RefreshToken == r.usedRefreshToken && r.grant.RefreshToken != r.usedRefreshToken
}
