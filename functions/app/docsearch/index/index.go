// Package index ranks passages by BM25 and, if they have vectors, by cosine similarity. Each kind of source is
// ranked separately, and the rankings are fused.
package index

import (
	"encoding/binary"
	"encoding/json/v2"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

// Terms in headings have more weight than terms in the body text.
const (
	titleWeight   = 2
	sectionWeight = 3
)

// Index is a searchable set of passages, identified by their positions. It is safe for concurrent searches.
type Index struct {
	// Model is the embedding model that produced the vectors, if there are any.
	Model string
	// checksum identifies the index that a cursor refers to.
	checksum uint32

	// Per passage: its index in source.Kinds, its weighted term count, its JSON and its vector.
	kinds, lengths    []byte
	passages, vectors list
	// Per term, in sorted order: varint pairs of passage ID delta and term frequency, which is
	// negated if the term is in the passage's title or section.
	terms, postings list

	kindStats perKind[struct{ passages, terms float64 }]
}

type perKind[T any] = [len(source.Kinds)]T

// Len is the number of passages.
func (x *Index) Len() int { return len(x.kinds) }

// Passages returns the passages of a ranking.
func (x *Index) Passages(ranking Ranking) ([]source.Passage, error) {
	passages := make([]source.Passage, len(ranking))
	for i, id := range ranking {
		if err := json.Unmarshal(x.passages.at(id), &passages[i]); err != nil {
			return nil, err
		}
	}
	return passages, nil
}

func (x *Index) getLength(id int) float64 { return float64(readUint32(x.lengths, id)) }

// buildPostings returns each term's postings, and each passage's length.
func buildPostings(passages []source.Passage) (postings map[string][]byte, lengths []byte) {
	postings = map[string][]byte{}
	terms := analyzer{}
	lastIDs := map[string]int{}
	counts := map[string]int{}
	headingTerms := map[string]bool{}
	for id, passage := range passages {
		length := 0
		countTerms := func(text string, weight int) {
			for found := range terms.analyze(text, passage.Language) {
				counts[found.term] += weight
				length += weight
			}
		}
		countTerms(passage.Title, titleWeight)
		countTerms(passage.Section, sectionWeight)
		for term := range counts {
			headingTerms[term] = true
		}
		countTerms(passage.Text, 1)
		for term, n := range counts {
			if headingTerms[term] {
				n = -n
			}
			postings[term] = binary.AppendVarint(binary.AppendVarint(postings[term], int64(id-lastIDs[term])), int64(n))
			lastIDs[term] = id
		}
		lengths = appendUint32(lengths, length)
		clear(counts)
		clear(headingTerms)
	}
	return postings, lengths
}

// posting is a term's occurrence in one passage.
type posting struct {
	frequency   float64
	isInHeading bool
}

// iteratePostings yields the ID and posting of each passage that contains term.
func (x *Index) iteratePostings(term queryTerm) iter.Seq2[int, posting] {
	return func(yield func(int, posting) bool) {
		for _, stem := range term {
			i, found := sort.Find(x.terms.len(), func(i int) int { return strings.Compare(stem, string(x.terms.at(i))) })
			if !found {
				continue
			}
			for rest, id := x.postings.at(i), 0; len(rest) > 0; {
				idDelta, n := binary.Varint(rest)
				count, m := binary.Varint(rest[n:])
				rest = rest[n+m:]
				id += int(idDelta)
				if !yield(id, posting{math.Abs(float64(count)), count < 0}) {
					return
				}
			}
		}
	}
}

// assignLanguages returns a copy of passages, with the language of each one's file.
func assignLanguages(passages []source.Passage) []source.Passage {
	textsByFile := map[string][]string{}
	for _, passage := range passages {
		textsByFile[passage.File] = append(textsByFile[passage.File], passage.Text)
	}
	languages := map[string]string{}
	for file, texts := range textsByFile {
		languages[file] = detectLanguage(texts...)
	}
	passages = slices.Clone(passages)
	for i, passage := range passages {
		passages[i].Language = languages[passage.File]
	}
	return passages
}
