package index

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/german"
	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
	"github.com/kljensen/snowball/spanish"
	"golang.org/x/text/unicode/norm"
)

// latinLanguages share a script, so a page's stop words decide which stemmer it gets.
// The first is English, which is also the default.
var latinLanguages = [...]string{"", "de", "es"}

// detectLanguage returns the one of latinLanguages that has the most stop words in texts.
func detectLanguage(texts ...string) string {
	const maxWordCount = 500
	var counts [len(latinLanguages)]int
	wordCount := 0
	for _, text := range texts {
		for _, word := range tokenize(text) {
			wordCount++
			if wordCount > maxWordCount {
				break
			}
			word = strings.ToLower(word)
			for i, language := range latinLanguages {
				// One-letter variables and flags are not evidence of a language.
				if len(word) > 1 && word[0] < utf8.RuneSelf && isStopWord(word, language) {
					counts[i]++
				}
			}
		}
	}
	best := 0
	for i, count := range counts {
		if count > counts[best] {
			best = i
		}
	}
	return latinLanguages[best]
}

// isStopWord takes a lowercase word. language applies only to the Latin script.
func isStopWord(word, language string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case unicode.Is(unicode.Cyrillic, first):
		return russian.IsStopWord(word) || getStopWords()["ru:"+word]
	case unicode.In(first, unicode.Arabic, unicode.Hangul):
		return getStopWords()["other:"+word]
	case language == "es":
		return spanish.IsStopWord(word) || getStopWords()["es:"+word]
	case language == "de":
		return getStopWords()["de:"+word]
	}
	return english.IsStopWord(word) || getStopWords()["en:"+word]
}

// getStopWords returns the function words and question words that the stemming libraries do not list.
var getStopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for language, words := range map[string]string{
		"en": "could would shall may might must please tell want way need many much",
		"es": "cómo cuál cuáles cuándo cuánto cuántos dónde quién puedo puede hacer hace hago debo", //nolint:misspell // Spanish
		"ru": "какие каком какую каких сколько почему нужно могу это такое мои моего",
		"de": "aber alle als am an auch auf aus bei bin bis da das dass dem den der des die dies diese dieser du ein eine einem einen einer " +
			"eines er es für gibt habe haben hat ich ihr ihre im in ist kann kein keine können man mein meine meinen meiner mich mir mit muss " +
			"nach nicht noch nur ob oder sich sie sind so soll über um und uns viel viele vom von vor wann war warum was welche welcher " +
			"welches wenn wer werden wie wir wird wo zu zum zur",
		"other": "في من إلى على عن مع هل ما ماذا كيف متى أين لماذا كم هو هي هذا هذه التي الذي أن أو لا يمكن يمكنني أنا " +
			"어떻게 무엇 뭐 언제 어디 왜 누구 얼마 얼마나 어떤 몇 방법 법 것 수 좀 내 제 하 해 있 없 되 합 할 하는 있는",
	} {
		for word := range strings.FieldsSeq(words) {
			set[language+":"+word] = true
		}
	}
	return set
})

// stemWord returns the index term of a word. The script selects the stemmer or, in the Latin script, language does.
func stemWord(word, language string) string {
	word = strings.ToLower(norm.NFKC.String(word))
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case unicode.Is(unicode.Cyrillic, first):
		return russian.Stem(strings.ReplaceAll(word, "ё", "е"), true)
	case unicode.Is(unicode.Arabic, first):
		return runSnowball(arabic.Stem, word)
	case language == "de":
		return "de:" + removeAccents(runSnowball(german.Stem, word))
	case language == "es":
		// The stemmer needs this accent, which people often omit.
		if root, found := strings.CutSuffix(word, "cion"); found {
			word = root + "ción"
		}
		return "es:" + removeAccents(spanish.Stem(word, true))
	}
	return english.Stem(removeAccents(word), true)
}

func runSnowball(stem func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	stem(env)
	return env.Current()
}

func removeAccents(word string) string {
	return strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFD.String(word))
}

// koreanSuffixes are particles and verb endings, longest first.
const koreanSuffixes = "하였습니다 했습니다 하려면 하나요 합니까 합니다 됩니다 되나요 입니다 인가요 습니다 하세요 에서는 으로는 이라는 " +
	"하는 하기 하고 하면 하여 해야 해요 되는 에서 에게 에는 으로 부터 까지 보다 이란 나요 가요 까요 려면 " +
	"은 는 이 가 을 를 의 에 로 와 과 도 만 란 할 한 된 요"

// stemKorean removes one suffix, and a plural marker before it.
func stemKorean(word string) string {
	for suffix := range strings.FieldsSeq(koreanSuffixes) {
		if stem, found := strings.CutSuffix(word, suffix); found {
			if singular := strings.TrimSuffix(stem, "들"); singular != "" {
				return singular
			}
			return stem
		}
	}
	return word
}

// getUnspacedStopWords returns a replacer of the function words of Chinese and Japanese with spaces.
// Single characters that also occur inside common terms are not listed.
var getUnspacedStopWords = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for word := range strings.FieldsSeq("为什么 為什麼 怎么样 是什么 有什么 什么 什麼 怎么 怎麼 怎样 如何 哪里 哪些 哪个 多少 可以 是否 请问 应该 一个 我们 " +
		"的 吗 嗎 呢 吧 我 你 是 方法 何 ですか ますか します ください について どうやって") {
		pairs = append(pairs, word, " ")
	}
	return strings.NewReplacer(pairs...)
})
