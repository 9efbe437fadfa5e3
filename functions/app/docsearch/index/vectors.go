package index

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Vector is an embedding quantized to one int8 per dimension. Its last four bytes are the float32 scale that
// normalizes it to unit length.
type Vector = []byte

const scaleBytes = 4

// Quantize converts an embedding, which need not be normalized, to a Vector.
func Quantize(embedding []float32) Vector {
	maxMagnitude := math.SmallestNonzeroFloat32
	for _, value := range embedding {
		maxMagnitude = max(maxMagnitude, math.Abs(float64(value)))
	}
	vector := make(Vector, len(embedding), len(embedding)+scaleBytes)
	sumOfSquares := 0.0
	for i, value := range embedding {
		level := math.Round(float64(value) / maxMagnitude * 127)
		vector[i] = byte(int8(level)) //nolint:gosec // computeCosineSimilarity converts it back to int8
		sumOfSquares += level * level
	}
	return binary.LittleEndian.AppendUint32(vector, math.Float32bits(float32(1/math.Sqrt(max(sumOfSquares, 1)))))
}

func readScale(v Vector) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(v[len(v)-scaleBytes:])))
}

// computeCosineSimilarity compares two vectors with the same number of dimensions.
//
//nolint:gosec // the bytes are signed
func computeCosineSimilarity(v, w Vector) float64 {
	a := v[:len(v)-scaleBytes]
	b := w[:len(v)-scaleBytes]
	sum := 0
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		sum += int(int8(a[0]))*int(int8(b[0])) + int(int8(a[1]))*int(int8(b[1])) +
			int(int8(a[2]))*int(int8(b[2])) + int(int8(a[3]))*int(int8(b[3]))
	}
	for i := range a {
		sum += int(int8(a[i])) * int(int8(b[i]))
	}
	return float64(sum) * readScale(v) * readScale(w)
}

// MatchVector ranks the passages whose cosine similarity to query is at least minSimilarity.
func (x *Index) MatchVector(query Vector, minSimilarity float64) ([]Ranking, error) {
	var matches []match
	for id := range x.vectors.len() {
		vector := x.vectors.at(id)
		if len(query) != len(vector) {
			return nil, fmt.Errorf("its vector has %d dimensions, and the index's have %d", len(query)-scaleBytes, len(vector)-scaleBytes)
		}
		if cosine := computeCosineSimilarity(query, vector); cosine >= minSimilarity {
			matches = append(matches, match{id: id, kindScore: cosine, globalScore: cosine})
		}
	}
	return x.rank(matches), nil
}
