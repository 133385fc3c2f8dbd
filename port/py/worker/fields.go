package worker

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is a field of a struct, as its json tag describes it.
type field struct {
	name      string
	index     []int // for reflect.Value.FieldByIndex
	named     bool  // The tag gives the name.
	omitEmpty bool
	omitZero  bool
	quoted    bool // The tag has the option "string", and the type is one to which that applies.
}

// fieldCache maps a reflect.Type to its []field.
var fieldCache sync.Map

// fieldsOf returns the fields of a struct that encoding/json would write, in the same order.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	all := allFields(nil, t, nil)
	var visible []field
	for i, f := range all {
		if !isHidden(all, i) {
			visible = append(visible, f)
		}
	}
	fieldCache.Store(t, visible)
	return visible
}

// allFields lists the fields of t and of the structs embedded in it. The types in outer embed t, at index.
func allFields(outer []reflect.Type, t reflect.Type, index []int) []field {
	if slices.Contains(outer, t) {
		return nil
	}
	var fields []field
	for i := range t.NumField() {
		declared := t.Field(i)
		target := declared.Type
		if target.Kind() == reflect.Pointer {
			target = target.Elem()
		}
		embedsStruct := declared.Anonymous && target.Kind() == reflect.Struct
		tag := declared.Tag.Get("json")
		if tag == "-" || !declared.IsExported() && !embedsStruct {
			continue
		}
		words := strings.Split(tag, ",")
		name, options := words[0], words[1:]
		path := append(slices.Clone(index), i)
		if embedsStruct && name == "" {
			fields = append(fields, allFields(append(outer, t), target, path)...)
			continue
		}
		fields = append(fields, field{
			name:      cmp.Or(name, declared.Name),
			index:     path,
			named:     name != "",
			omitEmpty: slices.Contains(options, "omitempty"),
			omitZero:  slices.Contains(options, "omitzero"),
			quoted:    slices.Contains(options, "string") && isScalar(target),
		})
	}
	return fields
}

// isHidden reports whether another field has the same name and at least as good a claim to it. The field that is less
// deeply embedded wins, and then the one that its tag names. In a tie both are hidden.
func isHidden(all []field, i int) bool {
	f := all[i]
	for j, other := range all {
		if j == i || other.name != f.name {
			continue
		}
		if len(other.index) < len(f.index) || len(other.index) == len(f.index) && (other.named || !f.named) {
			return true
		}
	}
	return false
}

func isScalar(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.Bool || t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

// omits reports whether the tag leaves this value of the field out.
func (f field) omits(v reflect.Value) bool {
	return f.omitEmpty && isEmpty(v) || f.omitZero && isZero(v)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

func isZero(v reflect.Value) bool {
	if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return true
	}
	if own, ok := withMethods(v).(interface{ IsZero() bool }); ok {
		return own.IsZero()
	}
	return v.IsZero()
}

// withMethods returns v in the form that has the most methods: its address if it has one, or else its value.
func withMethods(v reflect.Value) any {
	switch {
	case !v.CanInterface():
		return nil
	case v.CanAddr() && v.Kind() != reflect.Pointer && v.Kind() != reflect.Interface:
		return v.Addr().Interface()
	}
	return v.Interface()
}
