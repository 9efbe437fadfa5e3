package index

import "slices"

// minCoverage is the fraction of the query's weight that a passage must cover. It excludes
// passages that share only one common word with the query.
const minCoverage = 0.2

// A query is related to the documentation if some passage covers minBestCoverage of its weight. Less is
// enough if the passage has several of its words, one of them in a heading, which rarely happens by chance.
const (
	minBestCoverage    = 0.63
	minHeadingCoverage = 0.4
	minSeveralWords    = 2
	// fullStrictnessTerms is the size of index from which those minimums apply in full.
	fullStrictnessTerms = 15000
)

// coverage is how much of a query one passage contains.
type coverage struct {
	// fraction weighs each unit by its inverse document frequency.
	fraction    float64
	wordCount   float64
	isInHeading bool
	// lastUnit is one more than the index of the last unit counted.
	lastUnit int
}

// measureCoverage returns each passage's coverage, given each query term's weight and number of passages.
func (x *Index) measureCoverage(query Query, termWeights, documentCounts []float64) []coverage {
	unitWeights := make([]float64, len(query.units))
	totalWeight := 0.0
	for i, u := range query.units {
		// A unit weighs as much as its most common term, which for a character is most likely its word.
		mostCommonIndex := u.termIndexes[0]
		for _, index := range u.termIndexes {
			if documentCounts[index] > documentCounts[mostCommonIndex] {
				mostCommonIndex = index
			}
		}
		unitWeights[i] = termWeights[mostCommonIndex] * u.wordCount
		totalWeight += unitWeights[i]
	}
	coverages := make([]coverage, x.Len())
	for i, u := range query.units {
		for _, index := range u.termIndexes {
			for id, posting := range x.iteratePostings(query.terms[index]) {
				c := &coverages[id]
				c.isInHeading = c.isInHeading || posting.isInHeading
				if c.lastUnit <= i {
					c.fraction += unitWeights[i] / totalWeight
					c.wordCount += u.wordCount
					c.lastUnit = i + 1
				}
			}
		}
	}
	return coverages
}

// isRelated reports whether some passage covers enough of a query. Small documentation is missing many of the words
// that a related question uses, so the requirement grows with the number of indexed terms.
func (x *Index) isRelated(coverages []coverage) bool {
	termCount := 0.0
	for _, stats := range x.kindStats {
		termCount += stats.terms
	}
	strictness := min(1, termCount/fullStrictnessTerms)
	return slices.ContainsFunc(coverages, func(c coverage) bool {
		return c.fraction >= minBestCoverage*strictness || c.isInHeading && c.wordCount >= minSeveralWords && c.fraction >= minHeadingCoverage*strictness
	})
}
