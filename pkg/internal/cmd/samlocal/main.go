// Samlocal serves a template with "sam local start-api", adds a fake edge, a fake S3 and the
// egress proxy, and runs the deployment checks. scripts/sam-local calls it.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/signal"
	"syscall"

	"github.com/oriel/oriel/pkg/internal/check/deployment"
	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/devstack/fakeedge"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

func main() {
	log.SetFlags(0)
	target := deployment.Flags(flag.CommandLine)
	serve := flag.Bool("serve", false, "keep serving after the checks, until interrupted")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("after the flags, pass a template that was synthesized with -c oriel:sam=true")
	}
	if err := run(flag.Arg(0), *target, *serve); err != nil {
		log.Fatal(err)
	}
}

func run(templatePath string, target deployment.Target, serve bool) error {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer cancel()
	variables := map[string]string{env.OriginSecret: rand.Text(), env.SealKey: rand.Text(), env.BearerSecret: target.Token}
	t, err := readTemplate(templatePath)
	if err != nil {
		return err
	}
	fmt.Print(t.describeLimitations())
	if err := startServices(ctx, t, variables); err != nil {
		return err
	}
	address, stopSAM, err := startSAM(ctx, templatePath, variables)
	if err != nil {
		return err
	}
	defer stopSAM()

	gateway := &url.URL{Scheme: "http", Host: address}
	edgeOptions := fakeedge.Options{OriginSecret: variables[env.OriginSecret], App: func() *declaration.App { return &t.app }}
	edgeServer := httptest.NewServer(fakeedge.New(netutil.NewReverseProxy(httputil.NewSingleHostReverseProxy(gateway)), edgeOptions))
	defer edgeServer.Close()
	target.URL = edgeServer.URL + route.Endpoint
	target.OriginURL = gateway.String() + route.Endpoint
	err = deployment.Report(ctx, os.Stdout, target.Checks())
	if serve {
		fmt.Printf("Serving %s until interrupted\n", target.URL)
		<-ctx.Done()
		return err
	}
	return errors.Join(err, ctx.Err())
}
