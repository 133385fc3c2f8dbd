package worker

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"

	"taidiff/port/py"
)

var (
	bigIntType = reflect.TypeFor[big.Int]()
	dictType   = reflect.TypeFor[Dict]()
	pyDictType = reflect.TypeFor[py.Dict]()
	// memberType is the element of a map that stands for a set.
	memberType = reflect.TypeFor[struct{}]()
)

// assign stores an argument, or a part of one, in a Go variable. The error says which part does not fit.
func assign(to reflect.Value, value any) error {
	if to.CanInterface() && assignCommon(to.Addr().Interface(), value) {
		return nil
	}
	if n, ok := value.(*big.Int); ok && to.Kind() == reflect.Interface {
		value = new(big.Int).Set(n) // Arithmetic in place must not change the argument.
	}
	switch {
	case value == nil && (to.Kind() == reflect.Interface || to.Kind() == reflect.Pointer):
		return nil
	case value != nil && reflect.TypeOf(value).AssignableTo(to.Type()):
		to.Set(reflect.ValueOf(value))
		return nil
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Elem(), value)
	}
	if plain, ok := plainer(value); ok {
		return assign(to, plain)
	}
	if found, err := unmarshal(to, value); found {
		return err
	}
	switch v := value.(type) {
	case *big.Int:
		return assignInt(to, v)
	case []any:
		return assignList(to, v)
	case Set:
		return assignSet(to, v)
	case Dict:
		return assignDict(to, v)
	case *py.Dict:
		return assignDict(to, itemsOf(v))
	case bool, float64, string, []byte:
		// This is for a named type, such as "type Role string".
		if from := reflect.ValueOf(v); from.Kind() == to.Kind() && from.CanConvert(to.Type()) {
			to.Set(from.Convert(to.Type()))
			return nil
		}
	}
	return misfit(to, value)
}

// assignCommon is a short cut for the most common types of parameter. It reports whether it has stored the value.
func assignCommon(to, value any) (done bool) {
	switch to := to.(type) {
	case *string:
		*to, done = value.(string)
	case *int:
		if n, isInt := value.(*big.Int); isInt && n.BitLen() < strconv.IntSize {
			*to = int(n.Int64())
			return true
		}
	case **big.Int:
		if n, isInt := value.(*big.Int); isInt {
			*to = new(big.Int).Set(n)
			return true
		}
	case *[]string:
		items, isList := value.([]any)
		*to = make([]string, len(items))
		for i, item := range items {
			text, isText := item.(string)
			if !isText {
				return false
			}
			(*to)[i] = text
		}
		return isList
	}
	return done
}

func misfit(to reflect.Value, value any) error {
	var got string
	switch value.(type) {
	case Set:
		got = "set"
	case Slice:
		got = "slice"
	case Dict:
		got = "dict"
	case nil, bool, *big.Int, float64, string, []byte, []any, *py.Dict:
		got = py.TypeName(value)
	default:
		got = fmt.Sprintf("%T", value)
	}
	return fmt.Errorf("got %s, want %v", got, to.Type())
}

// unmarshal fills a variable through its type's UnmarshalJSON or UnmarshalText, and reports whether it has one.
func unmarshal(to reflect.Value, value any) (found bool, err error) {
	if to.Type() == bigIntType || !to.CanInterface() {
		return false, nil
	}
	switch target := to.Addr().Interface().(type) {
	case json.Unmarshaler:
		return true, target.UnmarshalJSON(encoded(value))
	case encoding.TextUnmarshaler:
		if text, ok := value.(string); ok {
			return true, target.UnmarshalText([]byte(text))
		}
	}
	return false, nil
}

func assignInt(to reflect.Value, n *big.Int) error {
	switch {
	case to.Type() == bigIntType:
		to.Addr().Interface().(*big.Int).Set(n)
	case to.CanInt() && n.IsInt64() && !to.OverflowInt(n.Int64()):
		to.SetInt(n.Int64())
	case to.CanUint() && n.IsUint64() && !to.OverflowUint(n.Uint64()):
		to.SetUint(n.Uint64())
	case to.Kind() == reflect.Float64 && n.IsInt64():
		to.SetFloat(float64(n.Int64()))
	case to.CanInt() || to.CanUint() || to.Kind() == reflect.Float64:
		return fmt.Errorf("got an int that is out of the range of %v", to.Type())
	default:
		return misfit(to, n)
	}
	return nil
}

func assignList(to reflect.Value, items []any) error {
	switch {
	case to.Kind() == reflect.Slice && to.Type() != dictType:
		to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	case to.Kind() != reflect.Array:
		return misfit(to, items)
	case to.Len() != len(items):
		return fmt.Errorf("got %d items, want %d", len(items), to.Len())
	}
	for i, item := range items {
		if err := assign(to.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func assignSet(to reflect.Value, members Set) error {
	if to.Kind() != reflect.Map || to.Type().Elem() != memberType {
		return misfit(to, members)
	}
	items := make(Dict, len(members))
	for i, member := range members {
		items[i] = Item{member, struct{}{}}
	}
	return assignMap(to, items)
}

func assignDict(to reflect.Value, items Dict) error {
	switch {
	case to.Type() == dictType:
		to.Set(reflect.ValueOf(items))
		return nil
	case to.Type() == pyDictType:
		return fmt.Errorf("got a dict with a key that is no str, which needs a %v", dictType)
	case to.Kind() == reflect.Map:
		return assignMap(to, items)
	case to.Kind() == reflect.Struct && to.Type() != bigIntType:
		return assignStruct(to, items)
	}
	return misfit(to, items)
}

func assignMap(to reflect.Value, items Dict) error {
	to.Set(reflect.MakeMapWithSize(to.Type(), len(items)))
	for _, item := range items {
		key := reflect.New(to.Type().Key()).Elem()
		if err := assign(key, item.Key); err != nil {
			return err
		}
		if !key.Comparable() {
			return fmt.Errorf("got a key that a %v cannot hold", to.Type())
		}
		value := reflect.New(to.Type().Elem()).Elem()
		if err := assign(value, item.Value); err != nil {
			return err
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

func assignStruct(to reflect.Value, items Dict) error {
	fields := fieldsOf(to.Type())
	for _, item := range items {
		i := slices.IndexFunc(fields, func(f field) bool { return item.Key == f.name })
		if i < 0 {
			return fmt.Errorf("%v has no field for the key %q", to.Type(), fmt.Sprint(item.Key))
		}
		if err := assignField(to, fields[i], item.Value); err != nil {
			return err
		}
	}
	return nil
}

// assignField sets a field, and makes each embedded struct on the way to it that is a nil pointer.
func assignField(to reflect.Value, f field, value any) error {
	for _, step := range f.index {
		to = reflect.Indirect(to).Field(step)
		if to.Kind() != reflect.Pointer || !to.IsNil() {
			continue
		}
		if !to.CanSet() {
			return fmt.Errorf("the field for the key %q is behind an unexported %v", f.name, to.Type())
		}
		to.Set(reflect.New(to.Type().Elem()))
	}
	if !to.CanSet() {
		return fmt.Errorf("the field for the key %q is not exported", f.name)
	}
	to.SetZero()
	if text, ok := value.(string); ok && f.quoted {
		return json.Unmarshal([]byte(text), to.Addr().Interface())
	}
	return assign(to, value)
}

func itemsOf(d *py.Dict) Dict {
	items := make(Dict, 0, d.Len())
	for key, value := range d.All() {
		items = append(items, Item{key, value})
	}
	return items
}
