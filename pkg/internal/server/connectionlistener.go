package server

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/server/connection"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// connectionListener serves the connection pages on loopback, for an app that has no URL because it uses stdio.
type connectionListener struct {
	mutex  sync.Mutex
	server *http.Server
	origin string
}

// getOrigin starts the listener on first use.
func (l *connectionListener) getOrigin(s *Server) (string, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.server != nil {
		return l.origin, nil
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", cmp.Or(os.Getenv(env.ConnectionPort), "0")))
	if err != nil {
		return "", fmt.Errorf("the connection page cannot listen; check %s: %v", env.ConnectionPort, err) //nolint:errorlint // the text is for the local user
	}
	l.origin = "http://" + listener.Addr().String()
	l.server = netutil.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, connection.PathPrefix) {
			s.ServeRoute(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	return l.origin, nil
}

func (l *connectionListener) close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.server != nil {
		_ = l.server.Close() // a close error is not actionable
	}
}
