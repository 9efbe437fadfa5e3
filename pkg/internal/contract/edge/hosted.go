package edge

import (
	_ "embed"
	"encoding/json/v2"
	"fmt"
	"net/netip"
)

//go:embed hosted.json
var hostedJSON []byte

// HostedFile is the project file that overrides hosted.json.
const HostedFile = "hosted-ranges.json"

// HostedClients lists the clients that call from their vendor's servers.
type HostedClients struct {
	Version int            `json:"version"`
	Clients []HostedClient `json:"clients"`
}

// HostedClient is one such client, with the ranges that its vendor publishes at Source.
type HostedClient struct {
	Name   string         `json:"name"`
	Source string         `json:"source"`
	Ranges []netip.Prefix `json:"ranges"`
}

// ParseHosted parses a list in the format of hosted.json.
func ParseHosted(data []byte) (HostedClients, error) {
	var hosted HostedClients
	if err := json.Unmarshal(data, &hosted); err != nil {
		return HostedClients{}, fmt.Errorf("parsing the hosted clients' ranges: %w", err)
	}
	if hosted.Version != 1 {
		return HostedClients{}, fmt.Errorf("the hosted clients' ranges have format version %d, and this release of Oriel reads version 1", hosted.Version)
	}
	return hosted, hosted.Validate()
}

// Validate rejects ranges that WAF would reject, and prefixes shorter than 8 bits.
func (h HostedClients) Validate() error {
	for _, prefix := range h.Ranges() {
		if !prefix.Addr().Is4() || prefix.Bits() < 8 || prefix != prefix.Masked() {
			return fmt.Errorf("%s is not a range for a hosted client: give an IPv4 network's first address, with a length of 8 or more", prefix)
		}
	}
	return nil
}

// DefaultHosted returns the checked-in list.
func DefaultHosted() HostedClients {
	hosted, err := ParseHosted(hostedJSON)
	if err != nil {
		panic(err)
	}
	return hosted
}

// Ranges returns every client's ranges.
func (h HostedClients) Ranges() []netip.Prefix {
	var ranges []netip.Prefix
	for _, client := range h.Clients {
		ranges = append(ranges, client.Ranges...)
	}
	return ranges
}
