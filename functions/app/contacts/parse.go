package contacts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads an exported address book. Every row or card becomes a contact,
// or else the error reports the file, the line and the cause. unusedNames are the
// columns or properties that have a value and no field.
func parse(name string, data []byte) (contacts []Contact, unusedNames []string, err error) {
	data, _, err = transform.Bytes(utf.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	// A Windows program that rewrites CRLF in text mode doubles the CR. Joined exports each have a byte order mark.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(data))
	read := readCSV
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); strings.EqualFold(strings.TrimSpace(first), "BEGIN:VCARD") {
		read = readVCards
	}
	unused := map[string]bool{}
	contacts, err = read(text, unused)
	if err != nil {
		return nil, nil, fmt.Errorf("%s:%w", name, err)
	}
	return contacts, slices.Sorted(maps.Keys(unused)), nil
}

func newLineError(line int, format string, args ...any) error {
	return fmt.Errorf("%d: %w", line, fmt.Errorf(format, args...))
}

// A field is the meaning of a CSV column or a vCard property.
type field int

const (
	ignored field = iota
	fullName
	givenName
	middleName
	familyName
	nickname
	phoneticName
	phoneticGivenName
	phoneticFamilyName
	email
	phone
	company
	jobTitle
	fieldCount
)

// An iPhone puts these invisible characters around a phone number.
var directionMarks = strings.NewReplacer("\u200e", "", "\u200f", "", "\u202a", "", "\u202c", "", "\u202d", "")

// A record collects the values of one row or card.
type record [fieldCount][]string

func (r *record) add(field field, value string) error {
	if field == ignored {
		return nil
	}
	if !utf8.ValidString(value) {
		return errors.New(`the text is not UTF-8; export the file again as UTF-8 (in Excel, "CSV UTF-8")`)
	}
	values := []string{value}
	switch field {
	case email:
		values = extractAddresses(value)
	case nickname:
		values = strings.Split(strings.ReplaceAll(value, ":::", ","), ",")
	case phone:
		// Google puts ::: between values, and spreadsheets a ' before a plus sign.
		values = strings.Split(strings.NewReplacer(":::", ";", "\n", ";", "'", "").Replace(value), ";")
	}
	for _, value := range values {
		value = directionMarks.Replace(value)
		value = strings.Join(strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
		if value != "" && !slices.ContainsFunc(r[field], func(existing string) bool { return strings.EqualFold(existing, value) }) {
			r[field] = append(r[field], value)
		}
	}
	return nil
}

// extractAddresses finds the addresses in text such as "Ada <ada@example.com>; mailto:aq@example.com".
func extractAddresses(text string) []string {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \u00a0\t\n,;:<>()", r) })
	return slices.DeleteFunc(parts, func(part string) bool { return !strings.Contains(part, "@") })
}

func (r *record) getFirst(field field) string { return cmp.Or(r[field]...) }

// toContact converts the record, using the first non-empty field as the name. An empty record gets a
// placeholder name.
func (r *record) toContact(line int) Contact {
	name := cmp.Or(r.formatName(), r.getFirst(nickname), r.getFirst(company), r.getFirst(email), r.getFirst(phone))
	if name == "" {
		name = fmt.Sprintf("Unnamed contact on line %d", line)
	}
	return Contact{
		Name: name, Emails: r[email], Phones: r[phone], Company: r.getFirst(company), JobTitle: r.getFirst(jobTitle),
		Nicknames: r[nickname], PhoneticName: cmp.Or(r.getFirst(phoneticName), r.formatPhoneticName(name)),
	}
}
