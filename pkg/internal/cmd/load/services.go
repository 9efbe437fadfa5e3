package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
	"github.com/oriel/oriel/pkg/internal/testutil/datastores"
	fixture "github.com/oriel/oriel/pkg/internal/testutil/fixture/functions/app"
	"github.com/oriel/oriel/pkg/internal/testutil/proxyfunction"
)

// serviceVariables add collections, files and a connection to the fixture.
var serviceVariables = []string{fixture.AccessVariable + "=oauth", fixture.DataVariable + "=1", fixture.FilesVariable + "=1", fixture.ConnectionVariable + "=1"}

// services are the dependencies of collections, files, connections and egress.
type services struct {
	table, filesBucket *faultProxy
	provider           *provider
	proxy              *proxyfunction.Function
	// users are connected to the provider, and keep their data between faults.
	users []*client
	// writeCount counts acknowledged writes.
	writeCount atomic.Int64
}

// runServices runs each of serviceFaults, and then serviceLimits, on one stack.
func (cfg config) runServices(ctx context.Context) error {
	return cfg.withServices(ctx, func(e *environment) error {
		table := cfg.newFaultTable("Collections, files, connections and the egress proxy", "Writes acknowledged")
		for _, f := range serviceFaults {
			if err := f.run(ctx, e, table); err != nil {
				return err // later faults would report the same stored data
			}
		}
		return e.runLimitCases(ctx, "Their limits", serviceLimits)
	})
}

// withServices calls run with a new stack that uses dynalite, the proxy's executable and a provider.
func (cfg config) withServices(ctx context.Context, run func(*environment) error) error {
	output := *cfg.releases[0].output
	proxyDir, err := output.BuildEgressProxy(ctx)
	if err != nil {
		return err
	}
	output.App, err = output.DeclarationWith(ctx, serviceVariables)
	if err != nil {
		return err
	}
	output.App.Views = cfg.releases[0].output.App.Views
	cfg.releases[0].output = &output

	stores, err := datastores.Start(ctx)
	if err != nil {
		return err
	}
	defer stores.Close()

	s := &services{provider: newProvider()}
	s.table, err = startFaultProxy(stores.TableURL)
	if err != nil {
		return err
	}
	defer s.table.server.Close()
	s.filesBucket, err = startFaultProxy(stores.BucketURL)
	if err != nil {
		return err
	}
	defer s.filesBucket.server.Close()
	providerServer := httptest.NewServer(s.provider)
	defer providerServer.Close()
	s.proxy = proxyfunction.Start(filepath.Join(proxyDir, layout.Bootstrap), fixture.APIHostname, providerServer.URL)
	defer s.proxy.Close()

	stores.TableURL = s.table.url
	stores.BucketURL = s.filesBucket.url
	cfg.variables = slices.Concat(serviceVariables, stores.ListVariables(), []string{
		s.proxy.Variable, env.StubServers + "=" + fixture.APIHostname + "=" + providerServer.URL,
	})
	return cfg.withEnvironment(func(e *environment) error {
		e.services = s
		e.actions = serviceActions
		for range cfg.clientCount {
			user := e.newClient()
			if err := user.connectAccount(ctx); err != nil {
				return fmt.Errorf("connecting an account: %w", err)
			}
			s.users = append(s.users, user)
		}
		return run(e)
	})
}

// verify requires that every user still has their data and their connection, and that nothing ran twice.
func (s *services) verify(ctx context.Context) (err error) {
	for _, user := range s.users {
		err = errors.Join(user.verifyLedger(ctx), user.verifyFiles(ctx), user.verifyConnection(ctx))
		if err != nil {
			break
		}
	}
	return errors.Join(err, s.provider.getViolation())
}

// faultProxy is the network between the functions and a loopback server.
type faultProxy struct {
	server *httptest.Server
	// url is the target's, with the proxy's address.
	url   string
	fault atomic.Pointer[fakes3.Fault]
}

func startFaultProxy(targetURL string) (*faultProxy, error) {
	target, err := url.Parse(targetURL)
	if err != nil {
		return nil, err
	}
	next := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	next.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	p := &faultProxy{}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// As on AWS, a request completes even if its sender has stopped.
		r = r.WithContext(context.WithoutCancel(r.Context()))
		recorder := httptest.NewRecorder()
		if fault := p.fault.Load(); fault != nil {
			(*fault)(recorder, r, next)
		} else {
			next.ServeHTTP(recorder, r)
		}
		maps.Copy(w.Header(), recorder.Header())
		w.WriteHeader(recorder.Code)
		_, _ = recorder.Body.WriteTo(w) // fails only if the client disconnected
	}))
	target.Host = p.server.Listener.Addr().String()
	p.url = target.String()
	return p, nil
}

// setFault applies fault to every request until remove is called.
func (p *faultProxy) setFault(fault fakes3.Fault) (remove func()) {
	p.fault.Store(&fault)
	return func() { p.fault.Store(nil) }
}
