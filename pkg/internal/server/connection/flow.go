package connection

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/table"
)

const (
	// stateTTL is how long a user has to authorize, and codeTTL to submit the confirmation code.
	stateTTL = 30 * time.Minute
	codeTTL  = 10 * time.Minute
	// codeLength is in base32 characters. Sixty bits cannot be guessed within codeTTL.
	codeLength = 12
)

// ErrInvalidCode means that a confirmation code is not one of the user's.
var ErrInvalidCode = errors.New("the confirmation code is incorrect, has expired, or belongs to another user's link")

// PathPrefix is the prefix of every connection page.
const PathPrefix = route.BuiltinPrefix + "connections/"

// StartPath is the path of the connection link.
func (s *Service) StartPath() string { return PathPrefix + s.Name }

// CallbackPath is the path of the redirect URI. Each service has its own, which prevents mix-up attacks (RFC 9700).
func (s *Service) CallbackPath() string { return s.StartPath() + "/callback" }

// FormatLink returns the page at which the user connects. It identifies the user only to this app, and
// grants no access. It is constant, because an elicitation must be the same in every round.
func (a Account) FormatLink(origin string) string {
	aead := a.newLinkCipher()
	nonce := a.deriveBytes("link nonce/" + a.UserID)[:aead.NonceSize()]
	userID, _ := hex.DecodeString(a.UserID) // a user ID is a hex digest
	return origin + a.StartPath() + "?link=" + base64.RawURLEncoding.EncodeToString(aead.Seal(nonce, nonce, userID, nil))
}

func (c *Client) parseLink(parameter string) (userID string, isValid bool) {
	aead := c.newLinkCipher()
	sealed, err := base64.RawURLEncoding.DecodeString(parameter)
	if err != nil || len(sealed) < aead.NonceSize() {
		return "", false
	}
	plaintext, err := aead.Open(nil, sealed[:aead.NonceSize()], sealed[aead.NonceSize():], nil)
	return hex.EncodeToString(plaintext), err == nil
}

func (c *Client) newLinkCipher() cipher.AEAD {
	aead, _ := cipher.NewGCM(c.newBlockCipher("link")) // the block is AES
	return aead
}

// flowState is the content of the OAuth state parameter.
type flowState struct {
	UserID    string `json:"u"`
	Verifier  string `json:"v"`
	ExpiresAt int64  `json:"e"`
}

// Site is the app that serves the connection pages.
type Site struct{ Title, Origin string }

// ServeStart redirects a connection link to the provider. It stores nothing, so link previews have no effect.
func (c *Client) ServeStart(w http.ResponseWriter, r *http.Request, site Site) error {
	userID, isValid := c.parseLink(r.URL.Query().Get("link"))
	if !isValid {
		c.writePage(w, http.StatusBadRequest, page{Site: site, Problem: "This link is incomplete or no longer valid. Ask for a new one in your chat."})
		return nil
	}
	state := flowState{userID, oauth2.GenerateVerifier(), time.Now().Add(stateTTL).Unix()}
	encodedState := base64.RawURLEncoding.EncodeToString(c.encrypt("state", state))
	setPrivacyHeaders(w)
	http.Redirect(w, r, c.buildAuthorizationURL(site.Origin+c.CallbackPath(), encodedState, state.Verifier), http.StatusSeeOther)
	return nil
}

// ServeCallback exchanges the authorization code, and shows the confirmation code. It returns an error
// that the app's owner should see, after writing a page for it.
func (c *Client) ServeCallback(w http.ResponseWriter, r *http.Request, site Site) error {
	query := r.URL.Query()
	var state flowState
	sealed, _ := base64.RawURLEncoding.DecodeString(query.Get("state")) // invalid text does not decrypt
	if !c.decrypt("state", sealed, &state) || time.Now().Unix() > state.ExpiresAt {
		c.writePage(w, http.StatusBadRequest, page{Site: site, Problem: "This request is not valid or has expired. Open the link in your chat again."})
		return nil
	}
	account := Account{c, state.UserID}
	result := page{Site: site, RetryURL: account.FormatLink(site.Origin)}
	status := http.StatusBadRequest
	var err error
	switch errorCode := query.Get("error"); {
	case errorCode == "access_denied":
		result.Problem = "You declined the request, so nothing was connected."
		status = http.StatusOK
	case errorCode != "" || query.Get("code") == "":
		// The description is omitted, because whoever has a link can choose it.
		result.Problem = c.Title + " did not authorize the request."
		err = fmt.Errorf("the authorization request to %s failed: %.100q: %.300q", c.Title, errorCode, query.Get("error_description"))
	default:
		result.Code, err = account.storePendingGrant(r.Context(), site.Origin, state, query.Get("code"))
		status = http.StatusOK
		if table.IsRaceLost(err) {
			result.Problem = "This page was already opened, and its code is shown only once."
			status = http.StatusBadRequest
			err = nil
		} else if err != nil {
			result.Problem = formatProblem(err)
			status = http.StatusBadGateway
		}
	}
	c.writePage(w, status, result)
	return err
}

// storePendingGrant returns the confirmation code, or [table.ErrConflict] if state was already used.
func (a Account) storePendingGrant(ctx context.Context, origin string, state flowState, authorizationCode string) (string, error) {
	// A provider that receives a code twice revokes the tokens that it issued for it.
	marker := table.Item{
		Key: a.formatKey("state/" + a.computeID(state.Verifier)), Value: []byte("{}"),
		Revision: rand.Text(), ExpiresAt: time.Unix(state.ExpiresAt, 0).Add(time.Minute),
	}
	if err := a.Table.Put(ctx, a.getPartition(), marker, table.Condition{Absent: true}); err != nil {
		return "", err
	}
	pending, err := a.exchangeCode(ctx, origin+a.CallbackPath(), authorizationCode, state.Verifier)
	if err != nil {
		return "", err
	}
	code := rand.Text()[:codeLength]
	pending.ID = a.computeID(code)
	if _, err := a.writeGrant(ctx, "pending/"+pending.ID, pending, time.Now().Add(codeTTL)); err != nil {
		return "", err
	}
	return code[:4] + "-" + code[4:8] + "-" + code[8:], nil
}

// Confirm connects the account that code was shown for. The caller must be authenticated as a.UserID.
func (a Account) Confirm(ctx context.Context, code string) error {
	id := a.computeID(normalizeCode(code))
	pending, err := a.readGrant(ctx, "pending/"+id)
	if errors.Is(err, ErrNotConnected) {
		// The code may have been submitted twice, as in a view and then in the chat.
		current, err := a.readUsableGrant(ctx)
		if errors.Is(err, ErrNotConnected) || err == nil && current.ID != id {
			return ErrInvalidCode
		}
		return err
	}
	if err != nil {
		return err
	}
	if err := a.replaceGrant(ctx, pending); err != nil {
		return err
	}
	return a.Table.Delete(ctx, a.getPartition(), a.formatKey("pending/"+id), "")
}

// computeID returns a name for secret that does not reveal it.
func (c *Client) computeID(secret string) string {
	return hex.EncodeToString(c.deriveBytes("id/" + secret)[:16])
}

// normalizeCode removes separators, and corrects the digits that base32 omits because they resemble letters.
func normalizeCode(code string) string {
	return strings.Map(func(r rune) rune {
		if index := strings.IndexRune("018", r); index >= 0 {
			return rune("OIB"[index])
		}
		if 'A' <= r && r <= 'Z' || '2' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToUpper(code))
}
