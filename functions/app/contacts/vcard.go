package contacts

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"mime/quotedprintable"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// readVCards reads vCard 2.1, 3.0 and 4.0. Phones export 2.1, whose bare parameters and
// quoted-printable values github.com/emersion/go-vcard does not parse.
func readVCards(text string, unused map[string]bool) (contacts []Contact, _ error) {
	var card record
	beginLine := 0 // the line of the open card's BEGIN
	for line, content := range unfold(text) {
		p, ok := parseProperty(content)
		switch {
		case p.name == "BEGIN" && beginLine != 0:
			return nil, newLineError(beginLine, "the card has no END:VCARD before the next one begins on line %d", line)
		case p.name == "BEGIN":
			card = record{}
			beginLine = line
		case beginLine == 0:
			return nil, newLineError(line, "this line is outside any card; a card starts with BEGIN:VCARD")
		case !ok:
			return nil, newLineError(line, `this line is not "NAME:value"; a line that continues the one above starts with a space`)
		case p.name == "END":
			contacts = append(contacts, card.toContact(beginLine))
			beginLine = 0
		default:
			if err := p.addTo(&card, unused); err != nil {
				return nil, newLineError(line, "%s: %w", p.name, err)
			}
		}
	}
	if beginLine != 0 {
		return nil, newLineError(beginLine, "the card has no END:VCARD, so the file may be truncated")
	}
	return contacts, nil
}

// unfold yields each property on one line, with its starting line number.
func unfold(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		lines := strings.Split(text, "\n")
		for i := 0; i < len(lines); i++ {
			start, content := i, []byte(lines[i])
			p, _ := parseProperty(lines[i])
		continued:
			for ; i+1 < len(lines); i++ {
				switch next := lines[i+1]; {
				case p.isQuotedPrintable() && strings.HasSuffix(lines[i], "="):
					content = append(content[:len(content)-1], next...)
				case next != "" && (next[0] == ' ' || next[0] == '\t'):
					content = append(content, next[1:]...)
				case !strings.Contains(p.parameters, "BASE64") || strings.Contains(next, ":"):
					break continued // only vCard 2.1 base64 values continue without indentation
				}
			}
			if unfolded := strings.TrimSpace(string(content)); unfolded != "" && !yield(start+1, unfolded) {
				return
			}
		}
	}
}

// A property is a line such as item1.EMAIL;TYPE=work:ada@example.com.
type property struct{ name, parameters, value string }

func parseProperty(line string) (p property, ok bool) {
	quoted := false
	colon := strings.IndexFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ':' && !quoted
	})
	if colon < 0 {
		return p, false
	}
	name, parameters, _ := strings.Cut(strings.ToUpper(line[:colon]), ";")
	return property{name[strings.LastIndex(name, ".")+1:], parameters, line[colon+1:]}, true
}

func (p property) isQuotedPrintable() bool { return strings.Contains(p.parameters, "QUOTED-PRINTABLE") }

func (p property) addTo(card *record, unused map[string]bool) error {
	var fields []field
	switch p.name {
	case "FN":
		fields = []field{fullName}
	case "N":
		fields = []field{familyName, givenName, middleName}
	case "NICKNAME":
		fields = []field{nickname}
	case "X-ANDROID-CUSTOM":
		if value, err := p.decode(); err != nil || !strings.HasPrefix(value, "vnd.android.cursor.item/nickname;") {
			unused[p.name] = true
			return nil //nolint:nilerr // the property is not used
		}
		fields = []field{ignored, nickname}
	case "X-PHONETIC-FIRST-NAME":
		fields = []field{phoneticGivenName}
	case "X-PHONETIC-LAST-NAME":
		fields = []field{phoneticFamilyName}
	case "SOUND":
		if !strings.Contains(p.parameters, "X-IRMC-N") { // Japanese phones put the name's reading there
			return nil
		}
		fields = []field{phoneticFamilyName, phoneticGivenName}
	case "EMAIL":
		fields = []field{email}
	case "TEL":
		fields = []field{phone}
		p.value = strings.ReplaceAll(strings.TrimPrefix(p.value, "tel:"), ";ext=", " ext. ")
	case "ORG":
		fields = []field{company, ignored}
	case "TITLE":
		fields = []field{jobTitle}
	case "VERSION", "PRODID", "REV", "UID", "X-ABLABEL", "X-ABUID", "X-ABADR":
		return nil
	default:
		unused[p.name] = true
		return nil
	}
	value, err := p.decode()
	for _, field := range fields {
		var part string
		part, value = unescape(value, len(fields) > 1)
		err = errors.Join(err, card.add(field, part))
	}
	return err
}

func (p property) decode() (string, error) {
	var value io.Reader = strings.NewReader(p.value)
	if p.isQuotedPrintable() {
		value = quotedprintable.NewReader(value)
	}
	_, charset, _ := strings.Cut(p.parameters, "CHARSET=")
	charset, _, _ = strings.Cut(strings.ReplaceAll(charset, `"`, ""), ";")
	if charset != "" && charset != "UTF-8" && charset != "US-ASCII" {
		// An index of all character sets would be built as each function starts.
		normalizeName := strings.NewReplacer("-", "", " ", "").Replace
		i := slices.IndexFunc(charmap.All, func(e encoding.Encoding) bool {
			return strings.EqualFold(normalizeName(fmt.Sprint(e)), normalizeName(charset))
		})
		if i < 0 {
			return "", fmt.Errorf("the character set %s is not supported; export the file again as UTF-8", charset)
		}
		value = charmap.All[i].NewDecoder().Reader(value)
	}
	decoded, err := io.ReadAll(value)
	return string(decoded), err
}

// unescape decodes backslash escapes. A structured value stops at its first unescaped semicolon.
func unescape(value string, structured bool) (part, rest string) {
	var unescaped []byte
	for i := 0; i < len(value); i++ {
		c := value[i]
		if c == ';' && structured {
			return string(unescaped), value[i+1:]
		}
		if c == '\\' && i+1 < len(value) {
			i++
			c = value[i]
			if c == 'n' || c == 'N' {
				c = '\n'
			}
		}
		unescaped = append(unescaped, c)
	}
	return string(unescaped), ""
}
