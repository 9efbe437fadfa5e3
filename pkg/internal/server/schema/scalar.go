package schema

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/util/jsonscan"
)

// maxSafeInteger is the largest integer that no other integer rounds to as a float64.
const maxSafeInteger = 1<<53 - 1

var errInexact = errors.New("the integer would be rounded; send it to a field that takes a string")

func (d *decoder) decodeString(p *plan, target reflect.Value) {
	text := d.scanner.ReadString()
	if !d.reserve(len(text)) {
		return
	}
	switch kind := target.Kind(); {
	case p.kinds&kindString == 0 && isNonStringJSON(text):
		d.reserve(len(text)) // the nested scanner's buffer
		d.decodeNested(text, p, target)
	case p.kinds&kindString == 0 || !p.allowsString(text):
		d.reportMismatch(protocol.Quote(string(text[:min(len(text), 400)])), p)
	case kind == reflect.String:
		target.SetString(d.copyString(text))
	case kind == reflect.Interface:
		d.reserve(int(reflect.TypeFor[string]().Size()))
		target.Set(reflect.ValueOf(string(text)))
	default:
		d.reportInvalid(p.goType, errors.New("got a string"))
	}
}

// copyString returns text as a string. Short strings share a block, which is faster than one allocation each.
func (d *decoder) copyString(text []byte) string {
	const blockSize = 4096
	if len(text) > blockSize/8 {
		return string(text)
	}
	if d.stringBlock.Cap()-d.stringBlock.Len() < len(text) {
		d.stringBlock.Reset()
		d.stringBlock.Grow(min(blockSize, len(text)+len(d.scanner.Unread())))
	}
	start := d.stringBlock.Len()
	d.stringBlock.Write(text)
	return d.stringBlock.String()[start:]
}

// isNonStringJSON reports whether text is a JSON number, boolean, array or object.
func isNonStringJSON(text []byte) bool {
	scanner := jsonscan.New(text, 0)
	if first := scanner.Peek(); first == '"' || first == 'n' {
		return false
	}
	_, err := jsonscan.Find(text, protocol.MaxDepth)
	return err == nil
}

func (p *plan) allowsString(text []byte) bool {
	s := p.schema
	if (s.MinLength != nil || s.MaxLength != nil) && !isInRange(utf8.RuneCount(text), s.MinLength, s.MaxLength) {
		return false
	}
	for _, pattern := range p.patterns {
		if !pattern.Match(text) {
			return false
		}
	}
	return s.Enum == nil || slices.ContainsFunc(s.Enum, func(allowed any) bool {
		allowedText, isString := allowed.(string)
		return isString && allowedText == string(text)
	})
}

func isInRange(count int, minimum, maximum *int) bool {
	return (minimum == nil || count >= *minimum) && (maximum == nil || count <= *maximum)
}

func (d *decoder) decodeNumber(p *plan, target reflect.Value) {
	scanned := d.scanner.ReadNumber()
	if scanned.IsShort && storeShortNumber(scanned, p, target) {
		return
	}
	literal := scanned.Literal
	number := literal
	isInteger := isIntegerLiteral(literal)
	if !isInteger && (p.kinds&kindFraction == 0 || !target.CanFloat()) {
		number, isInteger = normalizeInteger(literal)
	}
	if p.kinds&kindFraction == 0 && len(number) != len(literal) {
		d.coercionCount++
	}
	if p.kinds&kindInteger == 0 || !isInteger && p.kinds&kindFraction == 0 || !p.allowsNumber(number) {
		d.reportMismatch(literal, p)
		return
	}
	var err error
	switch {
	case target.CanInt():
		var value int64
		value, err = strconv.ParseInt(string(number), 10, p.goType.Bits())
		target.SetInt(value)
	case target.CanUint():
		var value uint64
		value, err = strconv.ParseUint(string(number), 10, p.goType.Bits())
		target.SetUint(value)
	case target.CanFloat():
		var value float64
		value, err = parseFloat(number, p.goType.Bits())
		target.SetFloat(value)
	case target.Kind() == reflect.Interface:
		var value any
		value, err = parseUntypedNumber(number, literal)
		d.reserve(8)
		target.Set(reflect.ValueOf(value))
	default:
		err = errors.New("got a number")
	}
	if err != nil {
		d.reportInvalid(p.goType, cmp.Or(errors.Unwrap(err), err))
	}
}

// storeShortNumber stores a valid integer or float64 without parsing its literal again, and reports whether it did.
func storeShortNumber(number jsonscan.Number, p *plan, target reflect.Value) bool {
	value := float64(number.Digits) / math.Pow10(number.FractionLength) // both are exact, so it is rounded correctly
	if number.Literal[0] == '-' {
		value = -value
	}
	switch {
	case !p.allowsNumber(number.Literal):
		return false
	case target.Kind() == reflect.Float64 && p.kinds&kindFraction != 0:
		target.SetFloat(value)
	case target.CanInt() && p.kinds&kindInteger != 0 && number.FractionLength == 0 && !target.OverflowInt(int64(value)):
		target.SetInt(int64(value))
	default:
		return false
	}
	return true
}

// parseFloat rejects an integer literal above 2^53 that a float of bitSize would round.
func parseFloat(number []byte, bitSize int) (float64, error) {
	value, err := strconv.ParseFloat(string(number), bitSize)
	if err != nil || math.Abs(value) <= maxSafeInteger || !isIntegerLiteral(number) {
		return value, err
	}
	// JavaScript writes a large float64 as its shortest digits, padded with zeros.
	if string(number) != strconv.FormatFloat(value, 'f', 0, bitSize) && string(number) != strconv.FormatFloat(value, 'f', -1, bitSize) {
		return value, errInexact
	}
	return value, nil
}

// parseUntypedNumber returns a float64, or an int64 or uint64 for an integer that a float64 may round.
func parseUntypedNumber(number, literal []byte) (any, error) {
	value, err := parseFloat(literal, 64)
	if math.Abs(value) > maxSafeInteger {
		if signed, err := strconv.ParseInt(string(number), 10, 64); err == nil {
			return signed, nil
		}
		if unsigned, err := strconv.ParseUint(string(number), 10, 64); err == nil {
			return unsigned, nil
		}
	}
	return value, err
}

func isIntegerLiteral(number []byte) bool {
	for _, c := range number {
		if c == '.' || c == 'e' || c == 'E' {
			return false
		}
	}
	return true
}

// normalizeInteger rewrites 3.0 or 0.3e1 as 3 without rounding. It returns any other number unchanged.
func normalizeInteger(number []byte) (_ []byte, isInteger bool) {
	const maxDigits = 40
	mantissa := number
	exponent := 0
	if index := bytes.IndexAny(number, "eE"); index >= 0 {
		parsed, _ := strconv.ParseInt(string(number[index+1:]), 10, 32) // saturates if out of range
		exponent = int(parsed)
		mantissa = number[:index]
	} else if last := number[len(number)-1]; last != '0' {
		return number, false
	}
	unsigned, isNegative := bytes.CutPrefix(mantissa, []byte("-"))
	whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
	digits := bytes.TrimLeft(slices.Concat(whole, fraction), "0")
	significant := bytes.TrimRight(digits, "0")
	zeroCount := exponent - len(fraction) + len(digits) - len(significant)
	switch {
	case len(significant) == 0:
		return []byte("0"), true
	case zeroCount < 0 || len(significant)+zeroCount > maxDigits:
		return number, false
	case isNegative:
		significant = slices.Concat([]byte("-"), significant)
	}
	return append(significant, bytes.Repeat([]byte("0"), zeroCount)...), true
}

func (p *plan) allowsNumber(number []byte) bool {
	s := p.schema
	if s.Minimum == nil && s.Maximum == nil && s.Enum == nil {
		return true
	}
	value, _ := strconv.ParseFloat(string(number), 64) // an infinity still compares correctly
	if s.Minimum != nil && compareNumber(number, value, *s.Minimum) < 0 || s.Maximum != nil && compareNumber(number, value, *s.Maximum) > 0 {
		return false
	}
	return s.Enum == nil || slices.ContainsFunc(s.Enum, func(allowed any) bool {
		switch allowed := allowed.(type) {
		case float64:
			return compareNumber(number, value, allowed) == 0
		case int64:
			return strconv.FormatInt(allowed, 10) == string(number)
		case uint64:
			return strconv.FormatUint(allowed, 10) == string(number)
		}
		return false
	})
}

// compareNumber compares number, whose nearest float64 is value, with bound. It is exact for 64-bit integers.
func compareNumber(number []byte, value, bound float64) int {
	if value != bound || math.Abs(value) <= maxSafeInteger || math.Abs(value) > math.MaxUint64 || !isIntegerLiteral(number) {
		return cmp.Compare(value, bound)
	}
	exact, _ := new(big.Float).SetPrec(128).SetString(string(number))
	return exact.Cmp(big.NewFloat(bound))
}
