// Package setting turns a tagged struct into a set of user settings, so that parsing, defaults,
// range checks, help text and the JSON Schema all come from one definition:
//
//	type Settings struct {
//		Ports int   `key:"ports" required:"true" min:"2" help:"Number of ports."`
//		Base  Base  `key:"base" default:"digraph" choices:"digraph|graph" help:"Wiring of a stage."`
//		Ack   *int  `key:"ack_ticks" min:"0" derived:"twice the flight time" help:"…"`
//		Retry Retry `key:"retry"` // a group: its keys are retry.window and so on
//	}
//
// A field's zero value means "not given", so a setting whose zero is meaningful is a pointer.
// A field is a bool, an integer, a float, a string, an [encoding.TextUnmarshaler], or a slice of or
// pointer to one of these. An embedded struct adds its keys with no prefix. The derived tag
// describes a default that the owner computes; such a setting also accepts the word "auto".
// The tag also:"xy=dor|e-cube=dor" lists other names that users know a choice by.
package setting

import (
	"encoding"
	"reflect"
	"strings"
)

// Path is a file name. A config makes it relative to the config file, and a stored result
// depends on the file's content.
type Path string

// Kind is the type of a setting's value, named as in JSON Schema.
type Kind string

// The kinds of value.
const (
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Number  Kind = "number"
	Text    Kind = "string"
)

// Field is one setting of one struct value.
type Field struct {
	Key      string // dotted inside a group
	Help     string
	Default  string // as a user would write it; empty if there is none
	Derived  string // describes a default that depends on other settings
	Min, Max string // inclusive; empty if unbounded
	Choices  []string
	Kind     Kind // of the value, or of each item of a list
	List     bool
	File     bool // the value is a Path
	Required bool

	also  string // the tag
	value reflect.Value
}

// Fields is the settings of a struct, in the order of declaration.
type Fields []Field

// Of returns the fields of the struct that settings points to. T is a pointer type, or an
// interface that holds one.
func Of[T any](settings T) Fields { return Append(nil, settings) }

// Append adds what [Of] returns to a list.
func Append[T any](fields Fields, settings T) Fields {
	return appendGroup(fields, reflect.ValueOf(settings).Elem(), "")
}

func appendGroup(fields Fields, group reflect.Value, prefix string) Fields {
	for i := range group.NumField() {
		declared, value := group.Type().Field(i), group.Field(i)
		tags := readTags(declared.Tag)
		key := tags.key
		switch {
		case declared.Anonymous && value.Kind() == reflect.Struct:
			fields = appendGroup(fields, value, prefix)
		case key == "":
		case value.Kind() == reflect.Struct && !parsesItself(value.Type()):
			fields = appendGroup(fields, value, prefix+key+".")
		default:
			fields = append(fields, newField(prefix+key, &tags, value))
		}
	}
	return fields
}

// tags is what a field's tag says.
type tags struct{ key, help, preset, derived, min, max, choices, also, required string }

// readTags reads a tag in one pass. StructTag.Get would scan the long help text once for each
// name, and a sweep reads every tag thousands of times.
func readTags(tag reflect.StructTag) (t tags) {
	for rest := string(tag); rest != ""; {
		var name, text string
		name, rest, _ = strings.Cut(rest, `"`)
		text, rest, _ = strings.Cut(rest, `"`) // so a tag's text holds no quotation mark
		switch strings.TrimPrefix(strings.TrimSuffix(name, ":"), " ") {
		case "key":
			t.key = text
		case "help":
			t.help = text
		case "default":
			t.preset = text
		case "derived":
			t.derived = text
		case "min":
			t.min = text
		case "max":
			t.max = text
		case "choices":
			t.choices = text
		case "also":
			t.also = text
		case "required":
			t.required = text
		}
	}
	return t
}

func newField(key string, t *tags, value reflect.Value) Field {
	f := Field{Key: key, Help: t.help, Default: t.preset, Derived: t.derived, Min: t.min, Max: t.max, Required: t.required == "true", also: t.also, value: value}
	if t.choices != "" {
		f.Choices = strings.Split(t.choices, "|")
	}
	item := value.Type()
	f.List = item.Kind() == reflect.Slice && !parsesItself(item)
	if f.List || item.Kind() == reflect.Pointer {
		item = item.Elem()
	}
	f.File = item == reflect.TypeFor[Path]()
	switch zero := reflect.Zero(item); {
	case parsesItself(item):
		f.Kind = Text
	case zero.Kind() == reflect.Bool:
		f.Kind = Boolean
	case zero.CanInt() || zero.CanUint():
		f.Kind = Integer
	case zero.CanFloat():
		f.Kind = Number
	default:
		f.Kind = Text
	}
	return f
}

func parsesItself(t reflect.Type) bool {
	return t.PkgPath() != "" && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Find returns the field with the given key.
func (fields Fields) Find(key string) (Field, bool) {
	for i := range fields {
		if fields[i].Key == key {
			return fields[i], true
		}
	}
	return Field{}, false
}

// Keys returns the key of each field.
func (fields Fields) Keys() []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	return keys
}

// Complete gives each field that is not set its default, and checks those that are set.
func Complete[T any](settings T) error { return Append(make(Fields, 0, 24), settings).Complete() }

// Complete is like the function [Complete].
func (fields Fields) Complete() (err error) {
	for i := 0; err == nil && i < len(fields); i++ {
		switch f := &fields[i]; {
		case f.Given():
			err = f.Set(f.Values()...)
		case f.Required:
			err = Errorf(f.Key, "is missing; add it. %s", f.Help)
		case f.Default != "":
			err = f.SetText(f.Default)
		}
	}
	return err
}

// Conditional is implemented by settings in which some keys apply only with certain values of others.
type Conditional interface {
	// Ignores returns why key has no effect, as in "applies only to base: graph", or "" if it
	// has one. It is called on completed settings.
	Ignores(key string) string
}
