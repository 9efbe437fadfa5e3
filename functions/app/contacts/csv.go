package contacts

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// maxHeaderLines is the number of lines searched for the header. Lines above the header are ignored.
const maxHeaderLines = 20

type header struct {
	line       int
	separator  rune
	cells      []string
	fields     []field
	knownCount int // the number of columns mapped to a field
}

func readCSV(text string, unused map[string]bool) (contacts []Contact, _ error) {
	lines := strings.SplitN(text, "\n", maxHeaderLines+1)
	columns := getColumns()
	header, err := columns.findHeader(lines[:min(len(lines), maxHeaderLines)])
	if err != nil {
		return nil, err
	}
	// The reader skips empty lines but counts them, so its line numbers are the file's.
	clear(lines[:header.line])
	reader := newReader(strings.Join(lines, "\n"), header.separator)
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return contacts, nil
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, newLineError(parseErr.StartLine, `%w; put the whole value in quotes, and double each " inside it`, parseErr.Err)
		}
		if isBlank(row) || slices.Equal(row, header.cells) {
			continue
		}
		// In concatenated exports, each has its own header.
		if columns.matchField(row[0]) != ignored && columns.parseHeader(row).isComplete() {
			header = columns.parseHeader(row)
			continue
		}
		line, _ := reader.FieldPos(0)
		record, err := header.read(row)
		if err != nil {
			return nil, newLineError(line, "%w", err)
		}
		for column, cell := range row[:min(len(row), len(header.fields))] {
			if header.fields[column] == ignored && strings.TrimSpace(cell) != "" {
				unused[cmp.Or(strings.TrimSpace(header.cells[column]), fmt.Sprint("column ", column+1))] = true
			}
		}
		contacts = append(contacts, record.toContact(line))
	}
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// isBlank reports whether cells contain only whitespace, a horizontal rule or a code fence.
func isBlank(cells []string) bool {
	return !strings.ContainsFunc(strings.Join(cells, ""), func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("-=_*`", r) })
}

// findHeader picks the first line with two known columns, or else with one.
func (c *columns) findHeader(lines []string) (best header, _ error) {
	for i := 0; i < len(lines) && best.knownCount < 2; i++ {
		for _, separator := range ",;\t|" {
			cells, _ := newReader(lines[i], separator).Read() // a line that is not CSV is not a header
			h := c.parseHeader(cells)
			// Without a name column, an unknown one may contain the names.
			isUsable := h.hasNameColumn() || h.knownCount == len(cells) && !c.isTitle(cells)
			if isUsable && h.knownCount > best.knownCount {
				h.line, h.separator = i+1, separator
				best = h
			}
		}
	}
	if best.knownCount == 0 {
		return best, newLineError(1, `this is neither vCard nor CSV with a header; add a row that names the columns, such as "Name,Email,Phone"`)
	}
	// Sorting a spreadsheet can move its header below data rows.
	for i, line := range lines[:best.line-1] {
		row, _ := newReader(line, best.separator).Read()
		if r, _ := best.read(row); r[email] != nil || len(row) > 2 && len(row) == len(best.cells) && !slices.Contains(row, "") {
			return best, newLineError(i+1, "this looks like a contact, but the header is on line %d; move the header above it", best.line)
		}
	}
	return best, nil
}

func (c *columns) parseHeader(cells []string) header {
	h := header{cells: cells, fields: make([]field, len(cells))}
	for i, cell := range cells {
		h.fields[i] = c.matchField(cell)
		if h.fields[i] != ignored {
			h.knownCount++
		}
	}
	return h
}

// isComplete distinguishes a header from a row such as "Mobile Joe,Phone Shop".
func (h header) isComplete() bool { return h.knownCount >= 2 && h.hasNameColumn() }

func (h header) hasNameColumn() bool { return h.hasAnyField(fullName, givenName, familyName) }

func (h header) hasAnyField(fields ...field) bool {
	return slices.ContainsFunc(h.fields, func(f field) bool { return slices.Contains(fields, f) })
}

func (h header) read(row []string) (r record, _ error) {
	width := min(len(row), len(h.fields))
	if !isBlank(row[width:]) {
		return r, errors.New("the row has more values than the header has columns; put quotes around any value that contains the separator")
	}
	for column, cell := range row[:width] {
		if err := r.add(h.fields[column], cell); err != nil {
			return r, err
		}
		if h.fields[column] == ignored && !h.hasAnyField(email) && slices.Equal(extractAddresses(cell), []string{cell}) {
			return r, fmt.Errorf(`column %q contains an email address; name that column "Email"`, h.cells[column])
		}
	}
	// If there is only a "Surname" or a "First name" column, "Name" may contain the other part.
	name, part := r.getFirst(fullName), r.getFirst(givenName)+r.getFirst(familyName)
	if name != "" && part != "" && h.hasAnyField(givenName) != h.hasAnyField(familyName) && !hasNamePart(name, part) {
		r[fullName][0] = joinName(cmp.Or(r.getFirst(givenName), name), r.getFirst(middleName), cmp.Or(r.getFirst(familyName), name))
	}
	return r, nil
}
