// Package cases is the case model and its files: saved cases, fixed examples and conversation scripts.
package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest project file, script or saved case.
const MaxFileBytes = 32 << 20

// ReadText returns a file as clean UTF-8, whatever its byte order mark and line ends. Errors name the file.
func ReadText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB; split it", path, MaxFileBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("%s:%d: this line is not UTF-8 text; save the file as UTF-8", path, number)
		}
	}
	return data, nil
}

// WriteFile replaces a file in one step, so that an interrupted run never leaves half of one.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".writing-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err = errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// DecodeTOML fills the struct behind into. An unknown key is an error, and every error gives the file and the line.
func DecodeTOML(path string, data []byte, into any) error {
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		word, known := unknownKey(reflect.TypeOf(into), key)
		return fmt.Errorf("%s:%d: unknown key %q; %s", path, line, strings.Join(key, "."), Suggest(word, known))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return fmt.Errorf("%s:%d:%d: %s\n%s", path, line, column, describeTOMLError(bad, data), excerpt(bad))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

var wrongType = regexp.MustCompile(`^cannot (?:decode|store) (?:TOML |an? )?(.+?) (?:into|in) .*?(\S+)$`)

// typeWords names Go's types as the author of a TOML file knows them. "[]" stands for every slice type.
var typeWords = map[string]string{
	"int": "a whole number", "float64": "a number", "bool": "true or false", "string": "a string", "[]": "a list",
}

// describeTOMLError rewords two of the library's errors. A wrong type is named without Go's type names. A stray
// non-ASCII character, such as a curly quote, is named whole, where the library would show only its first byte.
func describeTOMLError(bad *toml.DecodeError, data []byte) string {
	text := strings.TrimPrefix(bad.Error(), "toml: ")
	if parts := wrongType.FindStringSubmatch(text); parts != nil {
		got, goType := parts[1], parts[2]
		if strings.HasPrefix(goType, "[]") {
			goType = "[]"
		}
		if want, ok := typeWords[goType]; ok {
			return fmt.Sprintf("got %s, want %s", got, want)
		}
	}
	line, column := bad.Position()
	lines := bytes.SplitN(data, []byte("\n"), line+1)
	if line >= 1 && line <= len(lines) && column >= 1 && column <= len(lines[line-1]) {
		if r, size := utf8.DecodeRune(lines[line-1][column-1:]); size > 1 {
			return fmt.Sprintf("%#U cannot stand here; type plain spaces and quotes", r)
		}
	}
	return text
}

// excerpt returns the faulty lines as the library prints them, or nothing if they are too long to show.
func excerpt(bad *toml.DecodeError) string {
	if s := bad.String(); len(s) < 2000 {
		return s
	}
	return ""
}

// unknownKey follows a dotted key into a type. It returns the first part of the key that names no field, and the
// fields that could stand there.
func unknownKey(t reflect.Type, key []string) (word string, known []string) {
	if len(key) == 0 {
		return "", nil
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return unknownKey(t.Elem(), key)
	case reflect.Map:
		return unknownKey(t.Elem(), key[1:])
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if name == key[0] && len(key) > 1 {
				return unknownKey(field.Type, key[1:])
			}
			if name != "" && name != "-" {
				known = append(known, name)
			}
		}
	}
	return key[0], known
}
