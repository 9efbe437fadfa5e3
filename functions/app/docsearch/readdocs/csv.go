package main

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// maxHeaderRows is the number of rows searched for the header, which may follow a title and notes.
const maxHeaderRows = 20

func parseCSV(f file) (passages []source.Passage, err error) {
	text := strings.TrimRight(f.text, " \t\n\x1a")
	if text == "" {
		return nil, nil
	}
	reader, header := findHeader(text)
	if reader == nil {
		return nil, skipError(`no header has a "name" or "title" column and one more`)
	}
	for {
		row, err := readRow(reader)
		if errors.Is(err, io.EOF) {
			return passages, nil
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, newParseError(f.name, parseErr.StartLine, `%v; put quotes around the whole value, and double each quote inside it`, parseErr.Err)
		} else if err != nil {
			return nil, err
		}
		if len(row) > len(header) {
			line, _ := reader.FieldPos(0)
			return nil, newParseError(f.name, line, "the row has %d values but the header has %d; name every column, and put quotes around a value that contains %q",
				len(row), len(header), reader.Comma)
		}
		// Skip horizontal rules, code fences, and the repeated headers of concatenated exports.
		if !slices.Equal(row, header) && strings.Trim(strings.Join(row, ""), "-=_*` ") != "" {
			passages = append(passages, f.parseEntry(zipFields(header, row))...)
		}
	}
}

// findHeader returns the first row that names a title column, and a reader of the rows
// below it. The separator is the one that splits that row into the most columns.
func findHeader(text string) (rows *csv.Reader, header []string) {
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxHeaderRows {
			row, _ := readRow(reader) // the wrong separator causes quoting errors
			namedColumns := slices.DeleteFunc(zipFields(row, row), func(f field) bool { return f.name == "" })
			if len(namedColumns) > 1 && findTitleField(namedColumns) >= 0 {
				if len(row) > len(header) {
					rows, header = reader, row
				}
				break
			}
		}
	}
	return rows, header
}

// readRow returns a row's values, without trailing empty cells.
func readRow(reader *csv.Reader) ([]string, error) {
	row, err := reader.Read()
	for i := range row {
		row[i] = source.CollapseSpace(row[i])
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row, err
}

func zipFields(header, row []string) []field {
	fields := make([]field, len(row))
	for i, value := range row {
		fields[i] = field{header[i], value}
	}
	return fields
}
