package compare

import "strings"

// Kind is the sort of a difference. Code decides by the Kind, and never by a Way's name.
type Kind int

// The kinds of difference.
const (
	OtherValue Kind = iota
	OtherType
	OtherTypeAndContent
	OtherBool
	OtherNumber
	SmallerNumber
	LargerNumber

	MissingKey
	MissingEmptyKey
	ExtraKey
	ExtraEmptyKey
	RepeatedKey
	KeyOrder
	OtherName

	OtherItems
	FewerItems
	MoreItems
	FewerAndOtherItems
	MoreAndOtherItems
	ItemOrder

	OtherText
	MissingText
	ExtraText
	MovedText
	EmptyText
	NotEmptyText
	LineOrder

	JSONNumberSpelling
	JSONWhiteSpace
	JSONEscapes

	ResultForError
	ErrorForResult
	OtherErrorType
	OtherErrorWords

	Unbound
	NoAnswer
	Crashed
	CrashedAtTimes
	MissedExpectation

	TooManyDifferences
)

// kindNames spells each kind. {ref} and {port} stand for a Way's fields.
// Masks, accept rules and saved cases store these names, so they must never change.
var kindNames = map[Kind]string{
	OtherValue:          "another value",
	OtherType:           "{port} for {ref}",
	OtherTypeAndContent: "{port} for {ref}, with other content",
	OtherBool:           "{port} for {ref}",
	OtherNumber:         "another number",
	SmallerNumber:       "a smaller number",
	LargerNumber:        "a larger number",

	MissingKey:      "missing",
	MissingEmptyKey: "missing empty value",
	ExtraKey:        "extra",
	ExtraEmptyKey:   "extra empty value",
	RepeatedKey:     "a repeated key",
	KeyOrder:        "key order",
	OtherName:       "another name",

	OtherItems:         "other items",
	FewerItems:         "fewer items",
	MoreItems:          "more items",
	FewerAndOtherItems: "fewer items, and others",
	MoreAndOtherItems:  "more items, and others",
	ItemOrder:          "order",

	OtherText:    "other text",
	MissingText:  "missing text",
	ExtraText:    "extra text",
	MovedText:    "moved text",
	EmptyText:    "empty",
	NotEmptyText: "not empty",
	LineOrder:    "line order",

	JSONNumberSpelling: "JSON number spelling",
	JSONWhiteSpace:     "JSON white space",
	JSONEscapes:        "JSON escapes",

	ResultForError:  "a result for {ref}",
	ErrorForResult:  "{port} for a result",
	OtherErrorType:  "{port} for {ref}",
	OtherErrorWords: "other words in {ref}",

	Unbound:           "unbound",
	NoAnswer:          "no answer in time",
	Crashed:           "{cause}",
	CrashedAtTimes:    "fails only at times",
	MissedExpectation: "{cause}",

	TooManyDifferences: "too many differences to list",
}

// IsOrder reports whether both sides have the same keys, items or lines, in another order.
func (k Kind) IsOrder() bool { return k == KeyOrder || k == ItemOrder || k == LineOrder }

// IsSpelling reports whether two JSON texts hold the same value, and write it differently.
func (k Kind) IsSpelling() bool {
	return k == JSONNumberSpelling || k == JSONWhiteSpace || k == JSONEscapes
}

// Family names the kinds that one bug shows on different inputs, as when it drops text here and changes it there.
// It returns "" for a kind that stands alone.
func (k Kind) Family() string {
	switch k {
	case OtherType, OtherTypeAndContent:
		return "type"
	case OtherBool:
		return "bool"
	case OtherNumber, SmallerNumber, LargerNumber:
		return "number"
	case MissingKey, MissingEmptyKey, ExtraKey, ExtraEmptyKey:
		return "key"
	case OtherItems, FewerItems, MoreItems, FewerAndOtherItems, MoreAndOtherItems:
		return "items"
	case OtherText, MissingText, ExtraText, MovedText, EmptyText, NotEmptyText:
		return "text"
	}
	return ""
}

// Way says how the port departs from the reference. It holds nothing that varies with the input.
type Way struct {
	Kind Kind
	// Ref and Port name what each side has, such as a type or an error's type.
	Ref, Port string
	// Cause tells one crash or missed expectation from another.
	Cause string
	// Labels lists the roles or types of the items that only one of two lists has.
	Labels string
}

// String returns the name by which masks, rules and reports know the way, such as "float for int".
func (w Way) String() string {
	name := kindNames[w.Kind]
	if strings.Contains(name, "{") {
		name = strings.NewReplacer("{ref}", w.Ref, "{port}", w.Port, "{cause}", w.Cause).Replace(name)
	}
	if w.Labels != "" {
		name += " (" + w.Labels + ")"
	}
	return name
}
