package connection

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/server/table"
)

// Status describes a connection, without its credentials.
type Status struct {
	ConnectedAt time.Time `json:"connectedAt"`
	Scopes      []string  `json:"scopes"`
}

// GetStatus returns [ErrNotConnected] if the user must connect. It does not contact the provider.
func (a Account) GetStatus(ctx context.Context) (Status, error) {
	stored, err := a.readUsableGrant(ctx)
	return Status{stored.ConnectedAt, stored.Scopes}, err
}

// StoreAccessToken connects the account with a token that was obtained elsewhere.
func (a Account) StoreAccessToken(ctx context.Context, accessToken string) error {
	value := a.newGrant()
	value.ID = rand.Text()
	value.AccessToken = accessToken
	return a.replaceGrant(ctx, value)
}

// replaceGrant does nothing if value is already stored, since its tokens may have been refreshed.
func (a Account) replaceGrant(ctx context.Context, value grant) error {
	for {
		current, err := a.readGrant(ctx, grantKey)
		if err != nil && !errors.Is(err, ErrNotConnected) || current.ID == value.ID {
			return err
		}
		value.revision = current.revision
		_, err = a.writeGrant(ctx, grantKey, value, time.Time{})
		if !table.IsRaceLost(err) {
			return err
		}
	}
}

// Disconnect deletes the user's tokens. isRevoked is false if the provider may still accept them.
func (a Account) Disconnect(ctx context.Context) (isRevoked bool, err error) {
	stored, err := a.readGrant(ctx, grantKey)
	if err != nil && !errors.Is(err, ErrNotConnected) {
		return false, err
	}
	if err := a.Table.Delete(ctx, a.getPartition(), a.formatKey(grantKey), ""); err != nil {
		return false, fmt.Errorf("deleting the %s token: %w", a.Title, err)
	}
	if stored.AccessToken == "" {
		return true, nil
	}
	if a.RevokeURL == "" || !a.isSameClient(stored) {
		return false, nil
	}
	revokeErr := a.revoke(ctx, stored)
	if revokeErr != nil {
		slog.WarnContext(ctx, "revoking a token: "+redact.ForLog(revokeErr), "connection", a.Name)
	}
	return revokeErr == nil, nil
}
