package egress

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

// Dialer connects only to public addresses or, for a declared private service, only to private ones. It dials
// the address that it validated, which prevents DNS rebinding.
type Dialer struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// NewDialer returns a Dialer that uses the system's resolver and network.
func NewDialer() Dialer {
	return Dialer{Resolve: net.DefaultResolver.LookupNetIP, Dial: (&net.Dialer{Timeout: 5 * time.Second}).DialContext}
}

// NewTransport returns the transport that handlers share. It ignores HTTPS_PROXY, because such a proxy would
// resolve hostnames without the Dialer's validation.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext:         NewDialer().DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConns:        100,
	}
}

// DialContext connects to the first reachable address of the hostname in address.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := d.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if IsPrivateRequest(ctx) {
		addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool { return !isPrivate(a.Unmap()) })
		if len(addresses) == 0 {
			return nil, Denyf("%s is declared as a private service, but has no private IPv4 address", host)
		}
	} else if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isPublic(a.Unmap()) }) {
		return nil, Denyf("%s resolves to a private, loopback or link-local address, which tools may not reach; "+
			"give the service a public address, or declare it with oriel.PrivateService", host)
	}
	err = errors.New(host + " has no address")
	for _, candidate := range addresses {
		var connection net.Conn
		connection, err = d.Dial(ctx, network, net.JoinHostPort(candidate.Unmap().String(), port))
		if err == nil {
			return connection, nil
		}
	}
	return nil, err
}

// reservedPrefixes lists ranges that netip classifies as global and not private, but that are internal or can
// embed an internal address.
var reservedPrefixes = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10",
}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && address.Zone() == "" &&
		!slices.ContainsFunc(reservedPrefixes, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}
