package contacts

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// isCJK reports whether r is Chinese, Japanese or Korean. Such names put the family name first, with no space.
func isCJK(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) || r == 'ー'
}

func isCJKName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && !isCJK(r) })
}

// joinName puts the parts of a name in the order of their script.
func joinName(given, middle, family string) string {
	// Katakana alone spells a foreign name, which keeps its own order.
	hasNativeScript := strings.ContainsFunc(given+family, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana) })
	if isCJKName(given+middle+family) && hasNativeScript {
		return family + middle + given
	}
	return joinNonEmpty(" ", given, middle, family)
}

// formatName prefers the full name, unless the exporter joined its parts in the wrong order.
func (r *record) formatName() string {
	joined := joinName(r.getFirst(givenName), r.getFirst(middleName), r.getFirst(familyName))
	if r.getFirst(fullName) == joinNonEmpty(" ", r.getFirst(givenName), r.getFirst(middleName), r.getFirst(familyName)) {
		return joined
	}
	return cmp.Or(r.getFirst(fullName), joined)
}

// formatPhoneticName follows the order of name.
func (r *record) formatPhoneticName(name string) string {
	if isCJKName(name) {
		return joinNonEmpty(" ", r.getFirst(phoneticFamilyName), r.getFirst(phoneticGivenName))
	}
	return joinNonEmpty(" ", r.getFirst(phoneticGivenName), r.getFirst(phoneticFamilyName))
}

// hasNamePart reports whether name is longer than part, and contains it as whole words.
func hasNamePart(name, part string) bool {
	name, part = foldText(name), foldText(part)
	if isCJKName(name) {
		return name != part && (strings.HasPrefix(name, part) || strings.HasSuffix(name, part))
	}
	words := splitWords(name)
	return name != part && !slices.ContainsFunc(splitWords(part), func(word string) bool { return !slices.Contains(words, word) })
}
