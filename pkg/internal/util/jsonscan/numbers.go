package jsonscan

// maxDecimalDigits is the most digits that always fit a float64 exactly.
const maxDecimalDigits = 15

// Number is a number in the input.
type Number struct {
	Literal []byte
	// If IsShort is set, the number has no exponent and at most 15 digits. Its absolute value is
	// then Digits, with FractionLength of them after the decimal point.
	IsShort        bool
	Digits         uint64
	FractionLength int
}

// ReadNumber reads a number. Peek must have returned its first byte.
func (s *Scanner) ReadNumber() (number Number) {
	data := s.data
	start := s.offset
	integerStart := skipEither(data, start, '-', '-')
	end, digits := readDigits(data, integerStart, 0)
	digitCount := end - integerStart
	isValid := digitCount == 1 || digitCount > 1 && data[integerStart] != '0'
	if fractionStart := skipEither(data, end, '.', '.'); fractionStart > end {
		end, digits = readDigits(data, fractionStart, digits)
		number.FractionLength = end - fractionStart
		isValid = isValid && end > fractionStart
	}
	number.IsShort = digitCount+number.FractionLength <= maxDecimalDigits
	if exponentStart := skipEither(data, end, 'e', 'E'); exponentStart > end {
		exponentStart = skipEither(data, exponentStart, '+', '-')
		end, _ = readDigits(data, exponentStart, 0)
		number.IsShort = false
		isValid = isValid && end > exponentStart
	}
	s.offset = end
	if !isValid {
		s.Stop(errSyntax)
	}
	number.Literal = data[start:end]
	number.Digits = digits
	return number
}

// skipEither returns the offset after the byte at offset if that is a or b, and otherwise offset.
func skipEither(data []byte, offset int, a, b byte) int {
	if offset < len(data) && (data[offset] == a || data[offset] == b) {
		return offset + 1
	}
	return offset
}

// readDigits appends the digits at offset to value, which may overflow.
func readDigits(data []byte, offset int, value uint64) (end int, _ uint64) {
	for ; offset < len(data) && data[offset]-'0' < 10; offset++ {
		value = value*10 + uint64(data[offset]-'0')
	}
	return offset, value
}
