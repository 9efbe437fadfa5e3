package oriel

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// Icon is an image that hosts show beside the name of an app, a tool, a resource or a prompt.
type Icon struct {
	// URL is an https URL on the app's own domain, or a data URL from [NewIcon]. Required.
	URL string `json:"src"`
	// MIMEType is needed only if the URL's server does not send a specific one.
	MIMEType string `json:"mimeType,omitempty"`
	// Sizes are the sizes that the image suits, such as "48x48", or "any" for SVG.
	Sizes []string `json:"sizes,omitempty"`
	// Theme is "light" or "dark", for an icon that is legible in only that theme.
	Theme string `json:"theme,omitempty"`
}

// NewIcon returns an icon that contains image, whose MIME type is "image/png", for example.
// The image is repeated in each list entry that uses it, so keep it to a few kilobytes.
func NewIcon(image []byte, mimeType string) Icon {
	return Icon{URL: "data:" + mimeType + ";base64," + base64.StdEncoding.EncodeToString(image), MIMEType: mimeType}
}

func checkIcons(icons []Icon) error {
	for _, icon := range icons {
		parsed, err := url.Parse(icon.URL)
		isHTTPS := err == nil && parsed.Scheme == "https" && parsed.Host != ""
		if !isHTTPS && !strings.HasPrefix(icon.URL, "data:image/") {
			return fmt.Errorf("an icon has the URL %s, which hosts reject; use an https URL, or oriel.NewIcon with an image's MIME type", protocol.Excerpt(icon.URL))
		}
		if icon.Theme != "" && icon.Theme != "light" && icon.Theme != "dark" {
			return fmt.Errorf(`an icon has the Theme %q; use "light" or "dark", or omit it`, icon.Theme)
		}
	}
	return nil
}

// withIcons adds the icons member to a listing, unless icons is empty.
func withIcons(listing protocol.Object, icons []Icon) protocol.Object {
	if len(icons) == 0 {
		return listing
	}
	return listing.With("icons", protocol.MustMarshal(icons))
}
