package booksim

import (
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dualnet/experiments/config"
	"dualnet/topology/setting"
)

// statement is one "key = value", and where it stands.
type statement struct {
	key, value string
	file       string
	line       int
}

// Recognise reports whether a file is a BookSim config rather than a YAML one: whether its first
// statement has an equals sign.
func Recognise(path string, data []byte) bool {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		return false
	}
	return regexp.MustCompile(`^(\s*\[[^\]\n]*\])*\s*[\w.-]+\s*=`).MatchString(uncommented(data))
}

// uncommented returns a file's text without its comments, and with its lines where they were.
func uncommented(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	comments := regexp.MustCompile(`(?m)^[ \t]*;.*|//.*|#.*|/\*(?s:.*?)(\*/|\z)`)
	return comments.ReplaceAllStringFunc(text, func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	})
}

func checkSize(path string, data []byte) error {
	if len(data) > config.MaxBytes {
		return setting.LineErrorf(path, 0, "is larger than the limit of %d bytes; is it the right file?", config.MaxBytes)
	}
	return nil
}

// parse reads BookSim's "key = value;" and the INI-like dialect, in which a line's end also ends
// a statement and [sections] mean nothing.
func parse(path, text string) ([]statement, error) {
	filler := regexp.MustCompile(`^([\s\p{Zs};]|\[[^\]\n=]*\])*`)
	// A value may stand on a later line than its key only if a semicolon ends it.
	assignment := regexp.MustCompile(`^([\w.-]+)[\s\p{Zs}]*=(?:\s*([^;=\n]*);|([^;=\n]*)(?:\n|\z))`)
	var statements []statement
	line := 1
	skip := func(done string) {
		line += strings.Count(done, "\n")
		text = text[len(done):]
	}
	for skip(filler.FindString(text)); text != ""; skip(filler.FindString(text)) {
		match := assignment.FindStringSubmatch(text)
		if match == nil {
			rest, _, _ := strings.Cut(text, "\n")
			if strings.HasPrefix(rest, "router ") || strings.HasPrefix(rest, "node ") {
				return nil, setting.LineErrorf(path, line, "is an anynet's list of links; import a config that has topology = anynet; and names this file as its network_file")
			}
			return nil, setting.LineErrorf(path, line, "cannot read %.60q; write key = value; and start a comment with //", rest)
		}
		statements = append(statements, newStatement(match[1], match[2]+match[3], path, line))
		skip(match[0])
	}
	return statements, nil
}

func newStatement(key, value, file string, line int) statement {
	key = strings.ToLower(strings.TrimSpace(key))
	switch key { // the names in early releases of BookSim 2
	case "const_flits_per_packet":
		key = "packet_size"
	case "physical_subnetworks":
		key = "subnets"
	}
	return statement{key, strings.Trim(strings.TrimSpace(value), `"'`), file, line}
}

// split returns the items of a list such as {a,{b,c}}. Anything else is a list of itself.
func split(value string) []string {
	inner, ok := strings.CutPrefix(value, "{")
	if !ok || !strings.HasSuffix(inner, "}") {
		return []string{value}
	}
	var items []string
	depth, start := 0, 0
	for i, r := range inner {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case depth == 0 && (r == ',' || r == '}'):
			items, start = append(items, strings.TrimSpace(inner[start:i])), i+1
		}
	}
	if items == nil {
		return []string{value}
	}
	return items
}

// call splits a value such as hotspot({{0,5},{1,2}}) into its name and its parameters.
func call(value string) (name string, parameters []string) {
	name, rest, _ := strings.Cut(strings.ToLower(value), "(")
	if rest = strings.TrimSpace(strings.TrimSuffix(rest, ")")); rest != "" {
		parameters = split(rest)
	}
	return strings.TrimSpace(name), parameters
}
