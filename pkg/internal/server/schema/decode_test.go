package schema

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"math/big"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

type wrapper[T any] struct {
	Value T `json:"value"`
}

// roundTrip decodes arguments into a T, and returns it as JSON, or the error message.
func roundTrip[T any](inputSchema, arguments string) string {
	input, err := new(Cache).Input(reflect.TypeFor[T]())
	if inputSchema != "" {
		input, err = ParseInput(inputSchema, reflect.TypeFor[T]())
	}
	var value T
	if err == nil {
		err = input.Decode(jsontext.Value(arguments), &value)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return string(protocol.MustMarshal(value))
}

func TestLargeIntegerIsExactOrRejected(t *testing.T) {
	const exact = `{"value":[9007199254740993,-9007199254740993,18446744073709551615,1.5,6.022e+23]}`
	testutil.Equal(t, roundTrip[wrapper[any]]("", exact), exact)
	testutil.Equal(t, roundTrip[map[string]any](`{"type":"object"}`, exact), exact)
	testutil.Equal(t, roundTrip[wrapper[int64]]("", `{"value":9.007199254740993e15}`), `{"value":9007199254740993}`)
	testutil.Contains(t, roundTrip[wrapper[any]]("", `{"value":18446744073709551617}`), "would be rounded")
	testutil.Contains(t, roundTrip[wrapper[float64]]("", `{"value":9007199254740993}`), "would be rounded")
	testutil.Contains(t, roundTrip[struct {
		N int64 `maximum:"9007199254740992"`
	}]("", `{"N":9007199254740993}`), "N: got")
}

func TestPlaceholderIsAbsentOnlyWhereInvalid(t *testing.T) {
	type query struct {
		Order string     `json:"order" enum:"new,old" default:"new"`
		Since *time.Time `json:"since,omitempty"`
		Tags  []string   `json:"tags,omitempty"`
		Text  *string    `json:"text"`
	}
	for _, placeholder := range []string{`""`, `"null"`, `null`} {
		testutil.Equal(t, roundTrip[query]("", fmt.Sprintf(`{"order":%s,"since":%[1]s,"tags":%[1]s,"text":%[1]s}`, placeholder)), `{"order":"new","text":`+placeholder+`}`)
	}
	testutil.Contains(t, roundTrip[wrapper[int]]("", `{"value":""}`), `value: got ""`)
	testutil.Contains(t, roundTrip[wrapper[time.Time]]("", `{"value":null}`), `value: got null`)
}

func TestFormatIsEnforced(t *testing.T) {
	for format, values := range map[string][2]string{
		"date": {"2028-02-29", "2100-02-29"}, "time": {"10:00:00Z", "24:00:00Z"}, "date-time": {"2027-01-31T10:00:00.5+01:00", "2027-04-31T10:00:00Z"},
		"duration": {"P1DT2H", "PT"}, "email": {"a.b+c@example.com", "a@"}, "hostname": {"a.example", "-a"}, "ipv4": {"192.0.2.1", "192.0.2.256"},
		"ipv6": {"2001:db8::1", "1::2::3"}, "uri": {"https://example.com/?a=%20", "example.com"}, "uuid": {"123e4567-e89b-12d3-a456-426614174000", "123"},
	} {
		inputSchema := `{"type":"object","properties":{"value":{"anyOf":[{"type":"string","format":"` + format + `"},{"type":"null"}]}}}`
		valid := `{"value":"` + values[0] + `"}`
		testutil.Equal(t, roundTrip[wrapper[string]](inputSchema, valid), valid)
		testutil.Contains(t, roundTrip[wrapper[string]](inputSchema, `{"value":"`+values[1]+`"}`), "anyOf")
	}
	testutil.Contains(t, roundTrip[struct {
		Day string `format:"date"`
	}]("", `{"Day":"31/02/2027"}`), `"format":"date"`)
	testutil.Contains(t, roundTrip[struct {
		Phone string `format:"phone"`
	}]("", `{}`), "cannot be enforced")
}

func TestInputSchemaMustAgreeWithType(t *testing.T) {
	for properties, expected := range map[string]string{
		`{"value":{"type":"string"}}`:             "int cannot store",
		`{"value":{"type":"number"}}`:             "int cannot store",
		`{"value":{"type":"integer"},"other":{}}`: `"other" has no field`,
		`{}`: `has no property "value"`,
	} {
		testutil.Contains(t, roundTrip[wrapper[int]](`{"type":"object","properties":`+properties+`}`, `{}`), expected)
	}
	type bounded struct {
		N int `minimum:"1"`
	}
	testutil.Contains(t, roundTrip[bounded](`{"type":"object","properties":{"N":{"type":"integer"}}}`, `{}`), "move it to the schema")
	testutil.Equal(t, roundTrip[bounded](`{"type":"object","properties":{"N":{"type":"integer","minimum":1}}}`, `{"N":"2"}`), `{"N":2}`)
}

type (
	cents    struct{ amount int }
	seconds  int
	priority string
	evenInt  int
	page     struct {
		Size int `json:"size" maximum:"9"`
	}
	largeRow struct {
		Cells [100]string `json:"cells,omitzero"`
	}
	largeRows []largeRow
)

func (c cents) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"%d"`, c.amount), nil }
func (c *cents) UnmarshalJSON(data []byte) error {
	return jsonv1.Unmarshal([]byte(strings.Trim(string(data), `"`)), &c.amount)
}
func (*seconds) UnmarshalJSON(data []byte) error { return jsonv1.Unmarshal(data, new(string)) }
func (priority) EnumValues() []priority          { return []priority{"low", "high"} }
func (evenInt) JSONSchema() string               { return `{"type":"integer","multipleOf":2}` }
func (p *page) UnmarshalJSON(data []byte) error {
	type fields page
	return jsonv1.Unmarshal(data, (*fields)(p))
}
func (r *largeRows) UnmarshalJSON(data []byte) error { return jsonv1.Unmarshal(data, (*[]largeRow)(r)) }

func TestSchemaFollowsMethods(t *testing.T) {
	for goType, expected := range map[reflect.Type][2]string{
		reflect.TypeFor[cents]():    {`{"type":"string"}`, `{"type":"string"}`},
		reflect.TypeFor[seconds]():  {`{"type":"string"}`, `{"type":"integer"}`},
		reflect.TypeFor[big.Int]():  {`{"type":"integer"}`, `{"type":"integer"}`},
		reflect.TypeFor[priority](): {`{"type":"string","enum":["low","high"]}`, `{"type":"string","x-enum":["low","high"]}`},
		reflect.TypeFor[evenInt]():  {`{"type":"integer","multipleOf":2}`, `{"type":"integer","multipleOf":2}`},
	} {
		for index, isInput := range []bool{true, false} {
			schema, err := newDeriver(isInput).derive(goType)
			testutil.NoError(t, err)
			testutil.Equal(t, string(protocol.MustMarshal(schema)), expected[index])
		}
	}
	testutil.Equal(t, roundTrip[wrapper[cents]]("", `{"value":5}`), `{"value":"5"}`)
	testutil.Contains(t, roundTrip[wrapper[priority]]("", `{"value":"urgent"}`), `got "urgent"`)
	testutil.Contains(t, roundTrip[wrapper[map[priority]int]]("", `{"value":{"urgent":1}}`), "enum")
	testutil.Contains(t, roundTrip[wrapper[evenInt]]("", `{"value":3}`), "multipleOf")
	testutil.Contains(t, roundTrip[wrapper[page]]("", `{"value":{"size":10}}`), "value.size: got 10")
}

func TestDecodedSizeIsLimited(t *testing.T) {
	testutil.SkipIfShort(t)
	repeatItem := func(item string) string {
		return `{"value":[` + item + strings.Repeat(","+item, protocol.MaxBodyBytes/(len(item)+1)) + `]}`
	}
	for _, testCase := range []struct {
		decode            func(inputSchema, arguments string) string
		inputSchema, item string
	}{
		{roundTrip[wrapper[[]largeRow]], "", `{}`},
		{roundTrip[wrapper[[]*largeRow]], "", `{}`},
		{roundTrip[wrapper[largeRows]], "", `{}`},
		{roundTrip[wrapper[[]map[string]largeRow]], "", `{"":{}}`},
		{roundTrip[wrapper[any]], "", `{"":0}`},
		{roundTrip[map[string]any], `{"type":"object"}`, `{"":{"":{}}}`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		actual := testCase.decode(testCase.inputSchema, repeatItem(testCase.item))
		runtime.ReadMemStats(&after)
		testutil.Contains(t, actual[:min(len(actual), 200)], "exceed the limit of 128 MiB")
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 300 {
			t.Errorf("items %s allocated %d MiB, expected at most 300", testCase.item, allocated)
		}
	}
}

func TestTranslatePattern(t *testing.T) {
	for pattern, expected := range map[string]string{
		`^[a-z\d_-]{2,}(?:\.\p{Lu})?$`: `^[a-z\d_-]{2,}(?:\.\p{Lu})?$`,
		`(?i)^ab\z`:                    `^[Aa][Bb]$`,
		`\A(?P<n>[[:digit:]]+)\Q.*\E`:  `^[0-9]+\.\*`,
		`^[\pL_]+\PN$`:                 `^[\p{L}_]+[^\p{N}]$`,
		`(?s)a.{2,}|\-`:                `(?:a(?:[\s\S]){2,}|\x2d)`,
		`[\d-.]{`:                      `[\x2d-\.0-9]\{`,
	} {
		actual, err := translatePattern(pattern)
		testutil.NoError(t, err)
		testutil.Equal(t, actual, expected)
	}
	input, err := new(Cache).Input(reflect.TypeFor[struct {
		Code string `pattern:"(?i)^a\\z"`
	}]())
	testutil.NoError(t, err)
	testutil.Contains(t, string(input.JSON()), `"pattern":"^[Aa]$"`)
}

func TestNumberEqualsThatOfEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		literal := rapid.StringMatching(`-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,17})?`).Draw(t, "literal")
		assertDecodesLikeEncodingJSON[float64](t, literal)
		whole, _, _ := strings.Cut(literal, ".")
		assertDecodesLikeEncodingJSON[int64](t, whole)
		assertDecodesLikeEncodingJSON[int16](t, whole)
	})
}

func assertDecodesLikeEncodingJSON[T comparable](t *rapid.T, literal string) {
	var actual, expected struct{ Value T }
	text := []byte(`{"Value":` + literal + `}`)
	input, _ := deriveInput(reflect.TypeOf(actual))
	err := input.Decode(text, &actual)
	expectedErr := jsonv1.Unmarshal(text, &expected)
	if (err == nil) != (expectedErr == nil) || err == nil && actual != expected {
		t.Fatalf("%s decodes to %v and %v, expected %v and %v", literal, actual, err, expected, expectedErr)
	}
}
