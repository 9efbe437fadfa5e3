package index

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/oriel/oriel/functions/app/docsearch/source"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func newPages(texts ...string) (passages []source.Passage) {
	for _, text := range texts {
		passages = append(passages, source.Passage{Kind: source.Page, Text: text})
	}
	return passages
}

func newIndex(t rapid.TB, passages []source.Passage) *Index {
	data, err := Encode(passages, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	x, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestMatchNormalizesTerms(t *testing.T) {
	x := newIndex(t, newPages("Deploying the functions", "Crème brûlée", "set maxRetries", "HTTPClient", "rate_expired", "東京の天気", "to be or not to be"))
	for query, expected := range map[string]int{
		"how do I DEPLOY?": 0, "creme": 1, "max retry": 2, "maxretries": 2, "client": 3, "rate_expired": 4, "天気": 5, "to be": 6,
	} {
		if actual := Fuse(x.Match(ParseQuery(query))); !slices.Equal(actual, Ranking{expected}) {
			t.Errorf("%q found %v, expected %d", query, actual, expected)
		}
	}
}

func TestLargeSourceDoesNotDominateRanking(t *testing.T) {
	passages := newPages(slices.Repeat([]string{"button button"}, 200)...)
	passages = append(passages, source.Passage{Kind: source.Video, Text: "press the button"})
	if rank := slices.Index(Fuse(newIndex(t, passages).Match(ParseQuery("button"))), 200); rank < 0 || rank > 12 {
		t.Errorf("the only video is at %d", rank)
	}
}

func TestFuse(t *testing.T) {
	// 2 has 1/62 + 1/61, 3 has 1/63 + 1/62, and 1 and 4 tie at 1/61.
	if actual := Fuse([]Ranking{{1, 2, 3}, {2, 3}, {4}}); !slices.Equal(actual, Ranking{2, 3, 1, 4}) {
		t.Errorf("actual %v", actual)
	}
}

func TestFocus(t *testing.T) {
	text := "Keys expire. " + strings.Repeat("Something else. ", 20) + "Rotating a key takes a day."
	offset, matches := ParseQuery("rotate keys").Focus(source.Passage{Text: text})
	if text[offset:] != "Rotating a key takes a day." || !slices.Equal(matches, []string{"Keys", "Rotating", "key"}) {
		t.Errorf("actual %q and %q", text[offset:], matches)
	}
}

func TestEncodedPassagesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		passages := newPages(rapid.SliceOfN(rapid.String(), 1, 8).Draw(t, "texts")...)
		id := rapid.IntRange(0, len(passages)-1).Draw(t, "id")
		passages[id].Kind = rapid.SampledFrom(source.Kinds[:]).Draw(t, "kind")
		passages[id].Text += " marzipan"
		x := newIndex(t, passages)
		actual, err := x.Passages(Fuse(x.Match(ParseQuery("marzipan"))))
		if err != nil || len(actual) != 1 || actual[0].Text != passages[id].Text || actual[0].Kind != passages[id].Kind {
			t.Errorf("actual %v, %v", actual, err)
		}
	})
}

func TestQuantizePreservesCosineSimilarity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 19).Draw(t, "size")
		embedding := rapid.SliceOfN(rapid.Float32Range(-9, 9), size, size)
		a := embedding.Draw(t, "a")
		b := embedding.Draw(t, "b")
		var ab, aa, bb float64
		for i := range a {
			x := float64(a[i])
			y := float64(b[i])
			ab += x * y
			aa += x * x
			bb += y * y
		}
		expected := ab / max(math.Sqrt(aa*bb), math.SmallestNonzeroFloat64)
		if actual := computeCosineSimilarity(Quantize(a), Quantize(b)); !(math.Abs(actual-expected) < 0.04) {
			t.Errorf("actual %v, expected %v", actual, expected)
		}
	})
}

func TestDecodeRejectsCorruptIndex(t *testing.T) {
	data, _ := Encode(newPages("one", "two"), "model", []Vector{Quantize([]float32{1}), Quantize([]float32{2})})
	for i := range data {
		modified := slices.Clone(data)
		modified[i]++
		for _, corrupt := range [][]byte{modified, data[:i]} {
			if _, err := Decode(corrupt); err == nil || !strings.Contains(err.Error(), "build the app again") {
				t.Fatalf("corruption at byte %d returned %v", i, err)
			}
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("Keys expire.\nrotate them. 東京", "key 京")
	f.Add("ﬁÅ\u0301 İx", "\u0301")
	f.Fuzz(func(t *testing.T, text, question string) {
		if _, err := Decode([]byte(text)); err == nil || !utf8.ValidString(text) {
			return
		}
		query := ParseQuery(question)
		offset, matches := query.Focus(source.Passage{Text: text})
		if ranking := Fuse(newIndex(t, newPages(text)).Match(query)); !utf8.ValidString(text[offset:]) || len(ranking) > 0 && len(matches) == 0 {
			t.Errorf("found %v, with %q from %d", ranking, matches, offset)
		}
	})
}

func TestInflectedWordsMatch(t *testing.T) {
	texts := map[string]string{
		"Buch Lieferung":    "Die Lieferungen der Bücher sind kostenlos.",
		"suscripcion anual": "Las suscripciones anuales se renuevan en enero.", //nolint:misspell // Spanish
		"счёт доставка":     "Счета за доставку приходят по почте.",
		"فاتورة مستخدم":     "ترسل الفاتورة إلى المستخدمين كل شهر",
		"계정을 삭제하려면":         "계정은 설정에서 삭제합니다.",
		"键":                 "按下回车键即可",
		"如何删除账户":            "账户可以随时删除。",
	}
	var passages []source.Passage
	for query, text := range texts {
		passages = append(passages, source.Passage{Kind: source.Page, File: query, Text: text})
	}
	x := newIndex(t, passages)
	for query := range texts {
		parsed := ParseQuery(query)
		actual, err := x.Passages(Fuse(x.Match(parsed)))
		if err != nil || len(actual) != 1 || actual[0].File != query {
			t.Errorf("%q found %v, %v", query, actual, err)
		} else if _, matches := parsed.Focus(actual[0]); len(matches) < len(strings.Fields(query)) {
			t.Errorf("%q matches only %q", query, matches)
		}
	}
}

func TestUnrelatedQuestionFindsNothing(t *testing.T) {
	passages := newPages(slices.Repeat([]string{strings.Repeat("the server sends a request ", 30)}, 150)...)
	passages = append(passages, newPages("Close the stream on either side, with no effect on others.", "每个组件都有自己的状态。")...)
	passages = append(passages, source.Passage{Kind: source.Page, Section: "Pagination", Text: "Pass the cursor."})
	x := newIndex(t, passages)
	for query, isRelated := range map[string]bool{
		"what are the side effects of aspirin tablets": false, "when does the shop close": false, "我的状况怎么样": false,
		"close a stream": true, "does pagination need a cursor token": true, "组件的状态是什么": true,
	} {
		if actual := Fuse(x.Match(ParseQuery(query))); len(actual) > 0 != isRelated {
			t.Errorf("%q found %v", query, actual)
		}
	}
}

func TestExcerptIsNotTheLastWordAlone(t *testing.T) {
	text := "Each key has one scope. Example:"
	if offset, _ := ParseQuery("example").Focus(source.Passage{Text: text}); offset != 0 {
		t.Errorf("the excerpt is %q", text[offset:])
	}
}

func TestRankingIsValidOnlyForItsIndex(t *testing.T) {
	x, other := newIndex(t, newPages("a", "b")), newIndex(t, newPages("a", "c"))
	text := x.FormatRanking(Ranking{1, 0})
	if !slices.Equal(x.ParseRanking(text), Ranking{1, 0}) || other.ParseRanking(text) != nil || x.ParseRanking(x.FormatRanking(Ranking{2})) != nil {
		t.Errorf("%q is parsed wrongly", text)
	}
}
