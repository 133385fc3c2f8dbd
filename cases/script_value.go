package cases

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

var errUnknownKey = errors.New("unknown key")

// LoadScript reads and checks a script: JSON if the name ends in .json, else TOML. Errors name the file.
func LoadScript(path string) (*Script, error) {
	data, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	isJSON := strings.EqualFold(filepath.Ext(path), ".json")
	var v wire.Value
	if isJSON {
		v, err = wire.Parse(data)
	} else {
		table := map[string]any{}
		if err := DecodeTOML(path, data, &table); err != nil {
			return nil, err
		}
		v, err = wire.From(table)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s, err := ScriptFrom(v)
	if errors.Is(err, errUnknownKey) && !isJSON {
		// Only the TOML library knows the key's line, so it decodes the file again to report it.
		located := DecodeTOML(path, data, new(Script))
		if strings.Contains(fmt.Sprint(located), errUnknownKey.Error()) {
			return nil, located
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// ScriptFrom undoes Value, and checks the script. Steps and options come back as wire values.
func ScriptFrom(v wire.Value) (*Script, error) {
	// The format comes first, because a newer one has keys that are unknown here.
	if o, ok := v.(wire.Object); ok {
		if format, ok := o.Get("format").(wire.Int); ok && format != wire.IntOf(ScriptFormat) {
			return nil, fmt.Errorf("the script has format %s, and this diffrun reads format %d; use a newer diffrun",
				format, ScriptFormat)
		}
	}
	s := new(Script)
	if err := fillField(reflect.ValueOf(s).Elem(), v, ""); err != nil {
		return nil, err
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return s, nil
}

// Value returns the script as a saved case holds it: fields in a fixed order, without those that are empty.
func (s *Script) Value() wire.Value {
	stamped := *s
	stamped.Format = ScriptFormat
	return fieldValue(reflect.ValueOf(stamped))
}

// rewrite returns a deep copy of s in which every string and key has passed through edit.
func (s *Script) rewrite(edit func(string) string) *Script {
	return rewriteField(reflect.ValueOf(s), edit).Interface().(*Script)
}

func rewriteField(v reflect.Value, edit func(string) string) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	if v.IsZero() {
		return out
	}
	switch v.Kind() {
	case reflect.String:
		out.SetString(edit(v.String()))
	case reflect.Interface:
		out.Set(rewriteField(v.Elem(), edit))
	case reflect.Pointer:
		out.Set(reflect.New(v.Type().Elem()))
		out.Elem().Set(rewriteField(v.Elem(), edit))
	case reflect.Slice:
		out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(rewriteField(v.Index(i), edit))
		}
	case reflect.Map:
		out.Set(reflect.MakeMap(v.Type()))
		for _, key := range keysInOrder(v) {
			out.SetMapIndex(rewriteField(key, edit), rewriteField(v.MapIndex(key), edit))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			out.Field(i).Set(rewriteField(v.Field(i), edit))
		}
	default:
		out.Set(v)
	}
	return out
}

func keysInOrder(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	return keys
}

// fieldValue converts a field of a script to a wire value. A struct becomes an object with its TOML keys.
func fieldValue(v reflect.Value) wire.Value {
	if !v.IsValid() {
		return nil
	}
	switch x := v.Interface().(type) {
	case wire.Int, wire.Object, string, bool, float64:
		return x
	}
	switch v.Kind() {
	case reflect.String:
		return v.String()
	case reflect.Pointer, reflect.Interface:
		return fieldValue(v.Elem())
	case reflect.Slice:
		out := make(wire.Array, v.Len())
		for i := range out {
			out[i] = fieldValue(v.Index(i))
		}
		return out
	case reflect.Map:
		out := wire.Object{}
		for _, key := range keysInOrder(v) {
			out = append(out, wire.Member{Key: key.String(), Value: fieldValue(v.MapIndex(key))})
		}
		return out
	case reflect.Struct:
		out := wire.Object{}
		for i := range v.NumField() {
			f := v.Field(i)
			if f.IsZero() || (f.Kind() == reflect.Slice || f.Kind() == reflect.Map) && f.Len() == 0 {
				continue
			}
			out = append(out, wire.Member{Key: v.Type().Field(i).Tag.Get("toml"), Value: fieldValue(f)})
		}
		return out
	}
	return wire.IntOf(v.Int())
}

// fillField stores v in a field of a script. One string is taken for a list of one.
// place names the field in errors, as in "replies[0].text".
func fillField(into reflect.Value, v wire.Value, place string) error {
	want := ""
	switch into.Kind() {
	case reflect.Interface:
		into.Set(reflect.ValueOf(&v).Elem())
		return nil
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return fillField(into.Elem(), v, place)
	case reflect.String:
		if s, ok := v.(string); ok {
			into.SetString(s)
			return nil
		}
		want = "a string; put it in quotes"
	case reflect.Bool:
		if b, ok := v.(bool); ok {
			into.SetBool(b)
			return nil
		}
		want = "true or false"
	case reflect.Int:
		digits, _ := v.(wire.Int)
		if n, err := strconv.ParseInt(string(digits), 10, 48); err == nil && n >= 0 {
			into.SetInt(n)
			return nil
		}
		want = "a whole number, from 0 and below 2^47"
	case reflect.Slice:
		if _, ok := v.(string); ok && into.Type().Elem().Kind() != reflect.Struct {
			v = wire.Array{v}
		}
		if list, ok := v.(wire.Array); ok {
			return fillList(into, list, place)
		}
		want = "a list"
	default:
		if o, ok := v.(wire.Object); ok {
			return fillTable(into, o, place)
		}
		want = "a table"
	}
	if place == "" {
		place = "the script"
	}
	return fmt.Errorf("%s: got %.40s, want %s", place, wire.Encode(v), want)
}

func fillList(into reflect.Value, list wire.Array, place string) error {
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, item := range list {
		if err := fillField(into.Index(i), item, fmt.Sprintf("%s[%d]", place, i)); err != nil {
			return err
		}
	}
	return nil
}

// fillTable stores an object in a map or a struct.
func fillTable(into reflect.Value, o wire.Object, place string) error {
	var known []string
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	} else {
		for i := range into.NumField() {
			known = append(known, into.Type().Field(i).Tag.Get("toml"))
		}
	}
	seen := map[string]bool{}
	for _, m := range o {
		at := strings.TrimPrefix(place+"."+m.Key, ".")
		if seen[m.Key] {
			return fmt.Errorf("%s: given twice; remove one", at)
		}
		seen[m.Key] = true
		if into.Kind() == reflect.Map {
			item := reflect.New(into.Type().Elem()).Elem()
			if err := fillField(item, m.Value, at); err != nil {
				return err
			}
			into.SetMapIndex(reflect.ValueOf(m.Key), item)
			continue
		}
		i := slices.Index(known, m.Key)
		if i < 0 {
			return fmt.Errorf("%w %q; %s", errUnknownKey, at, Suggest(m.Key, known))
		}
		if err := fillField(into.Field(i), m.Value, at); err != nil {
			return err
		}
	}
	return nil
}
