package contacts

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// columns matches the column names of Google, Outlook and manually created files, ignoring non-letters.
type columns struct {
	// names match a whole column name.
	names [fieldCount]*regexp.Regexp
	// emailWord and phoneWord match one word of a name such as "Phone (work)", unless otherWord matches another.
	emailWord, phoneWord, otherWord *regexp.Regexp
}

// getColumns compiles the patterns on first use, so that a function never does.
var getColumns = sync.OnceValue(func() *columns {
	const (
		kind     = `(primary|secondary|alternate|main|companymain|other|home|work|business|office|personal|contact|car)?`
		given    = `(first|given|fore)names?`
		family   = `(last|family|sur)name`
		phonetic = `(phonetic|yomi)`
	)
	compile := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + foldText(pattern) + `)$`) }
	c := &columns{
		emailWord: compile(`e?mails?(adresse|address)?|correo|courriel|почта|.*(邮箱|邮件|メール|이메일).*`),
		phoneWord: compile(`(cell|mobile|tele)?phones?|[a-z]*telefon[a-z]*|tel|mobil(e|funk|nummer)?|cell(ular|ulare)?|celular|handy(nummer)?|` +
			`festnetz|rufnummer|landline|movil|portable|whatsapp|телефон|.*(电话|手机|電話|携帯|전화|휴대폰).*`),
		otherWord: compile(`type?|label|fax|assistant|assistent|assistentin|extension|model|carrier|verified|status|consent|opt|angezeigter`),
	}
	for field, pattern := range [fieldCount]string{
		fullName:           `(full|display|contact)?name|contact|nom|nombre|nome|姓名|氏名|名前|이름|성명`,
		givenName:          given + `|first|vorname|prenom|имя|名|名字`,
		middleName:         `(middle|additional)name|weiterevornamen`,
		familyName:         family + `|last|nachname|familienname|nomdefamille|apellidos?|cognome|фамилия|姓|姓氏|성`,
		nickname:           `nicknames?|alias|spitzname|surnom|apodo|昵称|ニックネーム|별명`,
		phoneticName:       phonetic + `name|name` + phonetic + `|ふりがな|拼音`,
		phoneticGivenName:  phonetic + given + `|` + given + phonetic + `|givenyomi`,
		phoneticFamilyName: phonetic + family + `|` + family + phonetic,
		email:              kind + `(adresse)?e?mails?(address(es)?|adresse|value|displayname)?`,
		phone:              kind + `(phones?|tele(phone|fono?)|tel|mobile|cell)+(number|no|value)?`,
		company:            `(company|organi[sz]ation)(name)?|employer|firma|unternehmen|societe|entreprise|empresa|公司|会社名?|회사`,
		jobTitle:           `(job|organi[sz]ation)title|position|role|beruf|fonction|cargo|职位|役職|직함`,
	} {
		c.names[field] = compile(pattern)
	}
	return c
})

func (c *columns) matchField(cell string) field {
	if field := c.matchName(cell); field != ignored {
		return field
	}
	switch words := splitLetters(cell); {
	case strings.Contains(cell, "@") || slices.ContainsFunc(words, c.otherWord.MatchString):
		return ignored
	case slices.ContainsFunc(words, c.emailWord.MatchString):
		return email
	case slices.ContainsFunc(words, c.phoneWord.MatchString):
		return phone
	}
	return ignored
}

// isTitle reports whether cells are one phrase, such as "Phone list", or a row split at the wrong separator.
func (c *columns) isTitle(cells []string) bool {
	return len(cells) == 1 && c.matchName(cells[0]) == ignored
}

func (c *columns) matchName(cell string) field {
	letters := strings.Join(splitLetters(cell), "")
	return field(max(0, slices.IndexFunc(c.names[:], func(p *regexp.Regexp) bool { return p.MatchString(letters) })))
}

func splitLetters(cell string) []string {
	return strings.FieldsFunc(foldText(cell), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}
