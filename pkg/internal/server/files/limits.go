package files

import (
	"cmp"
	"fmt"
	"mime"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

const (
	defaultMaxBytes = 25e6
	// maxUploadBytes is within the limit of one PUT to S3.
	maxUploadBytes  = 5e9
	maxNameBytes    = 255
	binaryMediaType = "application/octet-stream"
)

// ParseLimits parses the maxSize and accept tags of an upload argument.
func ParseLimits(tags reflect.StructTag) (protocol.UploadLimits, error) {
	limits := protocol.UploadLimits{MaxBytes: defaultMaxBytes}
	if text, isSet := tags.Lookup("maxSize"); isSet {
		number := strings.TrimRight(text, "KMGB ")
		unit := map[string]float64{"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9}[strings.TrimSpace(text[len(number):])]
		count, err := strconv.ParseFloat(number, 64)
		isInRange := count*unit >= 1 && count*unit <= maxUploadBytes
		if err != nil || !isInRange {
			return limits, fmt.Errorf(`tag maxSize:%q: expected a size from 1B to 5GB, in B, KB, MB or GB, such as "10MB"`, text)
		}
		limits.MaxBytes = int64(count * unit)
	}
	if text, isSet := tags.Lookup("accept"); isSet {
		for entry := range strings.SplitSeq(text, ",") {
			mediaType, parameters, err := mime.ParseMediaType(entry)
			if err != nil || len(parameters) > 0 || !strings.Contains(mediaType, "/") || strings.Contains(strings.TrimSuffix(mediaType, "/*"), "*") {
				return limits, fmt.Errorf(`tag accept:%q: expected comma-separated media types, such as "image/*,application/pdf"`, text)
			}
			limits.MediaTypes = append(limits.MediaTypes, mediaType)
		}
	}
	return limits, nil
}

func checkLimits(limits protocol.UploadLimits, file Metadata) error {
	isAccepted := len(limits.MediaTypes) == 0 || slices.ContainsFunc(limits.MediaTypes, func(pattern string) bool {
		prefix, isWildcard := strings.CutSuffix(pattern, "*")
		return file.MediaType == pattern || isWildcard && strings.HasPrefix(file.MediaType, prefix)
	})
	switch {
	case !isAccepted:
		return fmt.Errorf("%q has the type %s; choose a file of type %s", file.Name, file.MediaType, strings.Join(limits.MediaTypes, " or "))
	case file.Size > limits.MaxBytes:
		return fmt.Errorf("%q is over the limit of %s; choose a smaller file", file.Name, formatSize(limits.MaxBytes))
	}
	return nil
}

func newEmptyFileError(file Metadata) error {
	return fmt.Errorf("%q is empty; choose another file", file.Name)
}

func formatSize(byteCount int64) string {
	if byteCount < 1e6 {
		return fmt.Sprint(byteCount, " bytes")
	}
	return fmt.Sprint(float64(byteCount)/1e6, " MB")
}

// sanitizeName returns a name that is safe as one element of a path and in a header. It removes
// the bidirectional controls, which can disguise an extension.
func sanitizeName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, name)
	if len(name) > maxNameBytes {
		extension := fmt.Sprintf("%.16s", path.Ext(name))
		name = strings.ToValidUTF8(name[:maxNameBytes-len(extension)], "") + extension
	}
	if strings.Trim(name, ". ") == "" {
		return "file"
	}
	return strings.TrimSpace(name)
}

// normalizeMediaType returns declaredType without parameters, or else the type of name's extension.
func normalizeMediaType(declaredType, name string) string {
	mediaType, _, _ := mime.ParseMediaType(declaredType)
	extension := strings.ToLower(path.Ext(name))
	switch {
	case extension == ".csv": // browsers report application/vnd.ms-excel where Excel is installed
		return "text/csv"
	case extension == ".zip": // and application/x-zip-compressed on Windows
		return "application/zip"
	case !strings.Contains(mediaType, "/") || mediaType == binaryMediaType:
		mediaType, _, _ = mime.ParseMediaType(mime.TypeByExtension(extension))
	}
	return cmp.Or(mediaType, binaryMediaType)
}
