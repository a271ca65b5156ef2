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
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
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

	also      string  // the tag
	index     []int   // of the field in the struct
	low, high float64 // Min and Max
	value     reflect.Value
}

// Fields is the settings of a struct, in the order of declaration.
type Fields []Field

// Of returns the fields of the struct that settings points to. T is a pointer type, or an
// interface that holds one.
func Of[T any](settings T) Fields {
	group := reflect.ValueOf(settings).Elem()
	fields := slices.Clone(declaredIn(group.Type()))
	for i := range fields {
		fields[i].value = group.FieldByIndex(fields[i].index)
	}
	return fields
}

// declarations holds the Fields of each type of struct, without values, since a sweep asks for them many thousands of times.
var declarations sync.Map //nolint:gochecknoglobals // a type's entry never changes

func declaredIn(group reflect.Type) Fields {
	fields, ok := declarations.Load(group)
	if !ok {
		fields, _ = declarations.LoadOrStore(group, appendFields(nil, group, "", nil))
	}
	return fields.(Fields)
}

func appendFields(fields Fields, group reflect.Type, prefix string, within []int) Fields {
	for declared := range group.Fields() {
		key, index := declared.Tag.Get("key"), slices.Concat(within, declared.Index)
		switch {
		case declared.Anonymous && declared.Type.Kind() == reflect.Struct:
			fields = appendFields(fields, declared.Type, prefix, index)
		case key == "":
		case declared.Type.Kind() == reflect.Struct && !parsesItself(declared.Type):
			fields = appendFields(fields, declared.Type, prefix+key+".", index)
		default:
			fields = append(fields, newField(prefix+key, declared, index))
		}
	}
	return fields
}

func newField(key string, declared reflect.StructField, index []int) Field {
	tag, item := declared.Tag.Get, declared.Type
	f := Field{
		Key: key, Help: tag("help"), Default: tag("default"), Derived: tag("derived"), Min: tag("min"), Max: tag("max"),
		Required: tag("required") == "true", also: tag("also"), index: index,
	}
	f.low, f.high = bound(f.Min, math.Inf(-1)), bound(f.Max, math.Inf(1))
	if choices := tag("choices"); choices != "" {
		f.Choices = slices.Clip(strings.Split(choices, "|"))
	}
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

func bound(text string, otherwise float64) float64 {
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x
	}
	return otherwise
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
func Complete[T any](settings T) error {
	group := reflect.ValueOf(settings).Elem()
	for _, f := range declaredIn(group.Type()) {
		var err error
		switch f.value = group.FieldByIndex(f.index); {
		case f.Given():
			err = f.Set(f.Values()...)
		case f.Required:
			err = Errorf(f.Key, "is missing; add it. %s", f.Help)
		case f.Default != "":
			err = f.SetText(f.Default)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Conditional is implemented by settings in which some keys apply only with certain values of others.
type Conditional interface {
	// Ignores returns why key has no effect, as in "applies only to base: graph", or "" if it
	// has one. It is called on completed settings.
	Ignores(key string) string
}
