package setting

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a mistake in the user's input, as opposed to a failure of the program.
// Whoever finds the mistake names the key; whoever read the file adds the place.
type Error struct {
	File    string // empty if the input is not a file
	Line    int    // from 1; 0 if the mistake concerns the whole file
	Key     string // empty if it concerns no one setting
	Message string // what is wrong, and what to write instead
}

// Errorf returns an [*Error] about the setting key.
func Errorf(key, format string, args ...any) error {
	return &Error{Key: key, Message: fmt.Sprintf(format, args...)}
}

// LineErrorf returns an [*Error] about a line of a file.
func LineErrorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// Error returns "FILE:LINE: KEY: message", less the parts that are unknown.
func (e *Error) Error() string {
	text := e.Message
	if e.Key != "" {
		text = e.Key + ": " + text
	}
	switch {
	case e.File == "":
		return text
	case e.Line == 0:
		return e.File + ": " + text
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, text)
}

// IsBadInput reports whether err is or wraps an [*Error].
func IsBadInput(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// Nearest returns the known word that the fewest edits turn word into. A word that contains the
// other counts as near, so that "buffer" finds "buffer_flits", and so do the textbooks' words for "ports".
func Nearest(word string, known []string) string {
	const longest = 64 // keeps the comparison quick on absurd input
	word = strings.ToLower(word[:min(len(word), longest)])
	if slices.Contains(known, "ports") && slices.Contains([]string{"inputs", "sources", "nodes", "terminals"}, word) {
		return "ports"
	}
	nearest, least := "", 0
	for _, candidate := range known {
		cost := 2 * levenshtein.ComputeDistance(word, candidate)
		if min(len(word), len(candidate)) > 2 && (strings.Contains(candidate, word) || strings.Contains(word, candidate)) {
			cost = min(cost, 3)
		}
		if nearest == "" || cost < least {
			nearest, least = candidate, cost
		}
	}
	return nearest
}

// Suggest returns the second half of a message about an unknown word: the nearest known one, and all of them.
func Suggest(word string, known []string) string {
	return fmt.Sprintf("did you mean %q? (known: %s)", Nearest(word, known), strings.Join(known, ", "))
}
