package index

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// The conventional parameters of BM25 and of reciprocal rank fusion.
	bm25K1  = 1.2
	bm25B   = 0.75
	fusionK = 60

	// maxCandidates is the maximum number of passages ranked per kind of source.
	maxCandidates = 25
	// minRelativeScore is the fraction of the best score that a passage must reach. Fusion ignores scores, so
	// without it each kind's top passage would rank high even if irrelevant.
	minRelativeScore = 0.35
)

// Ranking lists passage IDs, best first.
type Ranking []int

// match has a passage's scores within its kind and within the whole index.
type match struct {
	id                     int
	kindScore, globalScore float64
}

// Match ranks the passages that contain the query's terms, by BM25. It returns
// no rankings if the query is unrelated to every passage.
func (x *Index) Match(query Query) []Ranking {
	scores := make([]match, x.Len())
	var termWeights, termDocumentCounts []float64
	bestScore := 0.0
	for _, term := range query.terms {
		var documentCounts, kindWeights perKind[float64]
		documentCount := 0.0
		for id := range x.iteratePostings(term) {
			documentCounts[x.kinds[id]]++
			documentCount++
		}
		globalWeight := computeIDF(max(documentCount, 1), float64(x.Len()))
		for kind, stats := range x.kindStats {
			kindWeights[kind] = computeIDF(documentCounts[kind], stats.passages)
		}
		termWeights = append(termWeights, globalWeight)
		termDocumentCounts = append(termDocumentCounts, documentCount)
		for id, posting := range x.iteratePostings(term) {
			count := posting.frequency
			stats := x.kindStats[x.kinds[id]]
			s := &scores[id]
			length := x.getLength(id) * stats.passages / stats.terms
			frequency := count * (bm25K1 + 1) / (count + bm25K1*(1-bm25B+bm25B*length))
			s.kindScore += frequency * kindWeights[x.kinds[id]]
			s.globalScore += frequency * globalWeight
			bestScore = max(bestScore, s.globalScore)
		}
	}
	coverages := x.measureCoverage(query, termWeights, termDocumentCounts)
	if !x.isRelated(coverages) {
		return nil
	}
	var matches []match
	for id, s := range scores {
		if coverages[id].fraction > minCoverage && s.globalScore >= minRelativeScore*bestScore {
			matches = append(matches, match{id, s.kindScore, s.globalScore})
		}
	}
	return x.rank(matches)
}

// computeIDF is BM25's inverse document frequency.
func computeIDF(documentCount, passages float64) float64 {
	return math.Log(1 + (passages-documentCount+0.5)/(documentCount+0.5))
}

// rank returns the combined ranking, followed by one per kind of source. The kinds are disjoint, so fusing
// only their rankings would interleave them round-robin.
func (x *Index) rank(matches []match) []Ranking {
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.kindScore, a.kindScore), a.id-b.id) })
	kindRankings := make([]Ranking, len(x.kindStats))
	var candidates []match
	for _, m := range matches {
		if list := &kindRankings[x.kinds[m.id]]; len(*list) < maxCandidates {
			*list = append(*list, m.id)
			candidates = append(candidates, m)
		}
	}
	slices.SortStableFunc(candidates, func(a, b match) int { return cmp.Compare(b.globalScore, a.globalScore) })
	combined := make(Ranking, len(candidates))
	for i, m := range candidates {
		combined[i] = m.id
	}
	return append([]Ranking{combined}, kindRankings...)
}

// Fuse merges rankings by reciprocal rank. Ties are broken by first occurrence.
func Fuse(rankings []Ranking) Ranking {
	scores := map[int]float64{}
	firstOccurrence := map[int]int{}
	for _, ranking := range rankings {
		for rank, id := range ranking {
			if scores[id] == 0 {
				firstOccurrence[id] = len(firstOccurrence)
			}
			scores[id] += 1 / float64(fusionK+rank+1)
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), firstOccurrence[a]-firstOccurrence[b])
	})
}
