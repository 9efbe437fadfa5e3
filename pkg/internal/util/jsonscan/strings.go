package jsonscan

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// Strings are scanned one 64-bit word at a time.
const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// unescapedBytes maps the second byte of a two-byte escape sequence to its value.
var unescapedBytes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// loadWord returns the word at offset, padded with zeros past the end of data.
func loadWord(data []byte, offset int) uint64 {
	if offset+wordSize <= len(data) {
		return binary.LittleEndian.Uint64(data[offset:])
	}
	var padded [wordSize]byte
	copy(padded[:], data[offset:])
	return binary.LittleEndian.Uint64(padded[:])
}

// countPlainBytes returns how many bytes of word precede its first quote, backslash or control character.
func countPlainBytes(word uint64) int {
	// XOR with 2 maps the quote to 0x20 and permutes the control characters, so one comparison finds both.
	quoteOrControl := (word ^ lowBits*2) - lowBits*0x21
	backslash := (word ^ lowBits*'\\') - lowBits
	return bits.TrailingZeros64((quoteOrControl|backslash)&^word&highBits) / 8
}

// skipPlainBytes returns the offset of the next quote, backslash or control
// character, or len(data). isASCII may be false because of the bytes just after it.
func skipPlainBytes(data []byte, offset int) (end int, isASCII bool) {
	var union uint64
	for {
		word := loadWord(data, offset)
		union |= word
		if count := countPlainBytes(word); count < wordSize {
			return offset + count, union&highBits == 0
		}
		offset += wordSize
	}
}

func (s *Scanner) skipString() {
	data := s.data
	offset := s.offset + 1
	for {
		count := countPlainBytes(loadWord(data, offset))
		if count == wordSize {
			offset += wordSize
			continue
		}
		offset += count
		switch {
		case offset < len(data) && data[offset] == '"':
			s.offset = offset + 1
			return
		case offset+1 < len(data) && data[offset] == '\\' && unescapedBytes[data[offset+1]] != 0:
			offset += len(`\n`)
		case decodeCodeUnit(data[offset:]) >= 0:
			offset += codeUnitSize
		default:
			s.Stop(errSyntax)
			return
		}
	}
}

// ReadString reads a string, with U+FFFD in place of each byte of invalid UTF-8.
// The result is valid until the next read.
func (s *Scanner) ReadString() []byte {
	text, isASCII, _ := s.readString()
	if isASCII {
		return text
	}
	return replaceInvalidUTF8(text)
}

// ReadBytes is ReadString without the replacement of invalid UTF-8.
func (s *Scanner) ReadBytes() []byte {
	text, _, _ := s.readString()
	return text
}

func replaceInvalidUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return []byte(string([]rune(string(text))))
}

// readString returns a slice of the input or, if the string has escape sequences, of s.Buffer.
func (s *Scanner) readString() (text []byte, isASCII, isBuffered bool) {
	if s.Peek() != '"' {
		s.Stop(errSyntax)
		return nil, true, false
	}
	start := s.offset + 1
	end, isASCII := skipPlainBytes(s.data, start)
	if end < len(s.data) && s.data[end] == '"' {
		s.offset = end + 1
		return s.data[start:end], isASCII, false
	}
	return s.unescape(start), false, true
}

// unescape decodes the string whose content starts at offset into s.Buffer.
func (s *Scanner) unescape(offset int) []byte {
	data := s.data
	if size := len(data) - offset + wordSize; len(s.Buffer) < size {
		// No later string is longer than the rest of the input.
		s.Buffer = make([]byte, size)
	}
	buffer := s.Buffer
	length := 0
	for {
		word := loadWord(data, offset)
		binary.LittleEndian.PutUint64(buffer[length:], word)
		count := countPlainBytes(word)
		if count == wordSize {
			offset += wordSize
			length += wordSize
			continue
		}
		offset += count
		length += count
		switch {
		case offset+1 < len(data) && data[offset] == '\\' && unescapedBytes[data[offset+1]] != 0:
			buffer[length] = unescapedBytes[data[offset+1]]
			length++
			offset += len(`\n`)
		case offset < len(data) && data[offset] == '"':
			s.offset = offset + 1
			return buffer[:length]
		default:
			character, size := decodeUnicodeEscape(data[offset:])
			if character < 0 {
				s.Stop(errSyntax)
				return nil
			}
			length += utf8.EncodeRune(buffer[length:], character) // an unpaired surrogate becomes U+FFFD
			offset += size
		}
	}
}

const codeUnitSize = len(`\u0000`)

// decodeUnicodeEscape decodes one \uXXXX sequence or a surrogate pair. The character is -1 if data starts with neither.
func decodeUnicodeEscape(data []byte) (character rune, size int) {
	character = decodeCodeUnit(data)
	if utf16.IsSurrogate(character) {
		if combined := utf16.DecodeRune(character, decodeCodeUnit(data[codeUnitSize:])); combined != utf8.RuneError {
			return combined, 2 * codeUnitSize
		}
	}
	return character, codeUnitSize
}

// decodeCodeUnit returns the value of the \uXXXX sequence at the start of data, or -1.
func decodeCodeUnit(data []byte) rune {
	if len(data) < codeUnitSize || data[0] != '\\' || data[1] != 'u' {
		return -1
	}
	var unit [2]byte
	if _, err := hex.Decode(unit[:], data[2:codeUnitSize]); err != nil {
		return -1
	}
	return rune(binary.BigEndian.Uint16(unit[:]))
}
