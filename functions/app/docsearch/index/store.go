package index

import (
	"bytes"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// An encoded index consists of formatHeader, a CRC-32, and the lists of an [Index] in order. Increment the
// version when the layout or the tokenization changes.
const formatHeader = "docsearch index 2\n"

// Encode serializes an index of passages and, optionally, their vectors from model. The output is
// deterministic, so unchanged documentation causes no deployment.
func Encode(passages []source.Passage, model string, vectors []Vector) ([]byte, error) {
	if slices.ContainsFunc(vectors, func(v Vector) bool { return len(v) != len(vectors[0]) }) {
		return nil, fmt.Errorf("model %s returned vectors of different lengths", model)
	}
	passages = assignLanguages(passages)
	records := make([][]byte, len(passages))
	kinds := make([]byte, len(passages))
	for id, passage := range passages {
		var err error
		if records[id], err = json.Marshal(passage); err != nil {
			return nil, fmt.Errorf("%s: %w", passage.File, err)
		}
		kinds[id] = byte(slices.Index(source.Kinds[:], passage.Kind)) //nolint:gosec // there are four kinds
	}
	postingsByTerm, lengths := buildPostings(passages)
	var terms, postings [][]byte
	for _, term := range slices.Sorted(maps.Keys(postingsByTerm)) {
		terms = append(terms, []byte(term))
		postings = append(postings, postingsByTerm[term])
	}

	data := append([]byte(formatHeader), make([]byte, crc32.Size)...)
	for _, items := range [][][]byte{{[]byte(model), kinds, lengths}, records, terms, postings, vectors} {
		data = appendList(data, items)
	}
	if len(data) > math.MaxInt32 {
		return nil, errors.New("the index is over 2 GB; index less, or use an answering service")
	}
	binary.LittleEndian.PutUint32(data[len(formatHeader):], crc32.ChecksumIEEE(data[len(formatHeader)+crc32.Size:]))
	return data, nil
}

// Decode reads the output of Encode without copying it, which keeps cold starts fast.
func Decode(data []byte) (*Index, error) {
	body, hasHeader := bytes.CutPrefix(data, []byte(formatHeader))
	if !hasHeader {
		return nil, fmt.Errorf("the search index starts with %.18q, expected %q; build the app again", data, formatHeader)
	}
	if len(body) <= crc32.Size || binary.LittleEndian.Uint32(body) != crc32.ChecksumIEEE(body[crc32.Size:]) {
		return nil, errors.New("the search index is corrupt; build the app again")
	}
	x := &Index{checksum: binary.LittleEndian.Uint32(body)}
	metadata := new(list)
	rest := body[crc32.Size:]
	for _, l := range []*list{metadata, &x.passages, &x.terms, &x.postings, &x.vectors} {
		*l, rest = decodeList(rest)
	}
	x.Model = string(metadata.at(0))
	x.kinds = metadata.at(1)
	x.lengths = metadata.at(2)
	for id, kind := range x.kinds {
		x.kindStats[kind].passages++
		x.kindStats[kind].terms += x.getLength(id)
	}
	return x, nil
}

// list is a zero-copy sequence of byte strings. It is encoded as the item count, the offset of each item and
// of the end, and the concatenated items.
type list struct{ offsets, data []byte }

func appendList(data []byte, items [][]byte) []byte {
	data = appendUint32(appendUint32(data, len(items)), 0)
	end := 0
	for _, item := range items {
		end += len(item)
		data = appendUint32(data, end)
	}
	data = slices.Grow(data, end)
	for _, item := range items {
		data = append(data, item...)
	}
	return data
}

func decodeList(data []byte) (_ list, rest []byte) {
	count := readUint32(data, 0)
	offsets := data[4 : 4*(count+2)]
	data = data[4*(count+2):]
	size := readUint32(offsets, count)
	return list{offsets, data[:size]}, data[size:]
}

func (l list) len() int        { return len(l.offsets)/4 - 1 }
func (l list) at(i int) []byte { return l.data[readUint32(l.offsets, i):readUint32(l.offsets, i+1)] }

func appendUint32(data []byte, n int) []byte {
	return binary.LittleEndian.AppendUint32(data, uint32(n)) //nolint:gosec // Encode checks the total size
}

func readUint32(data []byte, i int) int { return int(binary.LittleEndian.Uint32(data[4*i:])) }
