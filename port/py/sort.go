package py

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"slices"
)

// Sorted is sorted(items, reverse=reverse). Equal items keep their order, also with reverse.
func Sorted(items []any, reverse bool) ([]any, error) {
	return SortedBy(items, func(item any) any { return item }, reverse)
}

// SortedBy is sorted(items, key=key, reverse=reverse). The key is a Python value, with a []any for a tuple.
//
// Keys with no order between them give Python's TypeError, though it may name another such pair than Python does.
// With a NaN among the keys the order is not defined, and may not be Python's.
func SortedBy[T any](items []T, key func(T) any, reverse bool) ([]T, error) {
	type keyed struct {
		key  any
		item T
	}
	list := make([]keyed, len(items))
	for i, item := range items {
		list[i] = keyed{canonical(key(item)), item}
	}
	if reverse {
		slices.Reverse(list)
	}
	var failure error
	slices.SortStableFunc(list, func(a, b keyed) int {
		order, err := compareValues(a.key, b.key)
		failure = cmp.Or(failure, err)
		return order
	})
	if failure != nil {
		return nil, failure
	}
	if reverse {
		slices.Reverse(list)
	}
	sorted := make([]T, len(list))
	for i := range list {
		sorted[i] = list[i].item
	}
	return sorted, nil
}

// compareValues is negative if a < b, and fails where that does. It takes canonical values.
func compareValues(a, b any) (int, error) {
	if isNumber(a) && isNumber(b) {
		return compareNumbers(a, b), nil
	}
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok {
			return cmp.Compare(a, b), nil
		}
	case []byte:
		if b, ok := b.([]byte); ok {
			return bytes.Compare(a, b), nil
		}
	case []any:
		if b, ok := b.([]any); ok {
			return compareLists(a, b)
		}
	}
	return 0, Errorf("TypeError", "'<' not supported between instances of '%s' and '%s'", TypeName(a), TypeName(b))
}

// compareLists passes over equal items, even those that have no order, such as two None.
func compareLists(a, b []any) (int, error) {
	for i := range min(len(a), len(b)) {
		x, y := canonical(a[i]), canonical(b[i])
		order, err := compareValues(x, y)
		if order != 0 || err != nil && !equalValues(x, y) {
			return order, err
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

func equalValues(a, b any) bool {
	a, b = canonical(a), canonical(b)
	switch a := a.(type) {
	case nil:
		return b == nil
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equalValues)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && equalDicts(a, b)
	}
	order, err := compareValues(a, b)
	return order == 0 && err == nil
}

func equalDicts(a, b *Dict) bool {
	for key, value := range a.All() {
		other, found := b.Get(key)
		if !found || !equalValues(value, other) {
			return false
		}
	}
	return a.Len() == b.Len()
}

// compareNumbers is exact, also between an int and a float. A NaN comes first.
func compareNumbers(a, b any) int {
	m, aIsInt := asInt(a)
	n, bIsInt := asInt(b)
	switch {
	case aIsInt && bIsInt:
		return m.Cmp(n)
	case bIsInt:
		return -compareNumbers(b, a)
	case !aIsInt:
		return cmp.Compare(a.(float64), b.(float64))
	case math.IsNaN(b.(float64)):
		return 1
	}
	return new(big.Float).SetInt(m).Cmp(big.NewFloat(b.(float64)))
}
