package setting

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Given reports whether the field has a value.
func (f Field) Given() bool { return !f.value.IsZero() }

// Clear removes the field's value.
func (f Field) Clear() { f.value.SetZero() }

// SetText sets the field from one word of a command line, in which commas part a list's items.
func (f Field) SetText(text string) error {
	if !f.List {
		return f.Set(text)
	}
	return f.Set(strings.FieldsFunc(strings.Trim(text, "[]"), func(r rune) bool { return r == ',' })...)
}

// Set parses, checks and stores the items of a list, or the one value of any other field.
// Its errors are of type [*Error].
func (f Field) Set(texts ...string) error {
	if f.List {
		list := reflect.MakeSlice(f.value.Type(), len(texts), len(texts))
		for i, text := range texts {
			if err := f.parse(list.Index(i), text); err != nil {
				return err
			}
		}
		f.value.Set(list)
		return nil
	}
	if len(texts) != 1 {
		return Errorf(f.Key, "takes one value, not a list of %d", len(texts))
	}
	if f.Derived != "" && strings.EqualFold(texts[0], "auto") {
		f.Clear()
		return nil
	}
	if f.value.Kind() != reflect.Pointer {
		return f.parse(f.value, texts[0])
	}
	item := reflect.New(f.value.Type().Elem())
	if err := f.parse(item.Elem(), texts[0]); err != nil {
		return err
	}
	f.value.Set(item)
	return nil
}

// Values returns the field's value, or a list's items, in a form that Set accepts.
// It returns nothing for a field that is not given.
func (f Field) Values() []string {
	if !f.Given() {
		return nil
	}
	if !f.List {
		return []string{format(reflect.Indirect(f.value))}
	}
	texts := make([]string, f.value.Len())
	for i := range texts {
		texts[i] = format(f.value.Index(i))
	}
	return texts
}

func format(item reflect.Value) string {
	switch {
	case item.CanFloat():
		return strconv.FormatFloat(item.Float(), 'f', -1, 64)
	case item.NumMethod() > 0: // a type that parses itself is a fmt.Stringer
	case item.CanInt():
		return strconv.FormatInt(item.Int(), 10)
	case item.Kind() == reflect.String:
		return item.String()
	}
	return fmt.Sprint(item.Interface())
}

func (f Field) parse(item reflect.Value, text string) error {
	text = strings.TrimSpace(text)
	if parser, ok := reflect.TypeAssert[encoding.TextUnmarshaler](item.Addr()); ok {
		if err := parser.UnmarshalText([]byte(text)); err != nil {
			return Errorf(f.Key, "%v", err)
		}
		return nil
	}
	switch f.Kind {
	case Boolean:
		return f.parseBoolean(item, text)
	case Integer:
		return f.parseInteger(item, text)
	case Number:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return Errorf(f.Key, "%q is not a number; write one such as 0.25", text)
		}
		item.SetFloat(x)
		return f.checkRange(x, text)
	default:
		if f.Choices != nil {
			choice := f.choiceNamed(Normalize(text))
			if !slices.Contains(f.Choices, choice) {
				return Errorf(f.Key, "%q is not known; %s", text, Suggest(choice, f.Choices))
			}
			text = choice
		}
		item.SetString(text)
		return nil
	}
}

// choiceNamed returns the choice for which name is another name, or else name.
func (f Field) choiceNamed(name string) string {
	for pair := range strings.SplitSeq(f.also, "|") {
		if other, choice, _ := strings.Cut(pair, "="); other == name {
			return choice
		}
	}
	return name
}

func (f Field) parseBoolean(item reflect.Value, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		item.SetBool(true)
	case "false", "no", "off":
		item.SetBool(false)
	default:
		return Errorf(f.Key, "%q is neither true nor false; write one of these", text)
	}
	return nil
}

func (f Field) parseInteger(item reflect.Value, text string) error {
	digits := strings.ReplaceAll(text, "_", "")
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || x != math.Trunc(x) {
		return Errorf(f.Key, "%q is not a whole number; write one such as 4", text)
	}
	if err := f.checkRange(x, text); err != nil {
		return err
	}
	if strings.ContainsAny(digits, ".eE") { // 1e6 and 8.0 are whole numbers too
		digits = strconv.FormatFloat(x, 'f', 0, 64)
	}
	if item.CanUint() {
		n, err := strconv.ParseUint(digits, 10, item.Type().Bits())
		if err != nil {
			return Errorf(f.Key, "%s is out of range; write a number from 0 to 2^%d − 1", text, item.Type().Bits())
		}
		item.SetUint(n)
		return nil
	}
	n, err := strconv.ParseInt(digits, 10, item.Type().Bits())
	if err != nil {
		return Errorf(f.Key, "%s is out of range; write a smaller number", text)
	}
	item.SetInt(n)
	return nil
}

func (f Field) checkRange(x float64, text string) error {
	if x >= bound(f.Min, math.Inf(-1)) && x <= bound(f.Max, math.Inf(1)) {
		return nil
	}
	switch {
	case f.Max == "":
		return Errorf(f.Key, "%s is too small; write %s or more", text, f.Min)
	case f.Min == "":
		return Errorf(f.Key, "%s is too large; write %s or less", text, f.Max)
	}
	return Errorf(f.Key, "%s is out of range; write a value from %s to %s", text, f.Min, f.Max)
}

// bound reads the tag min or max.
func bound(tag string, absent float64) float64 {
	if tag == "" {
		return absent
	}
	x, _ := strconv.ParseFloat(tag, 64) // a wrong tag bounds at 0, which any test shows
	return x
}

// Normalize returns a name such as "Cut_Through" as the manual spells it.
func Normalize(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", "-"), " ", "-")
}
