package llm

import (
	"math/big"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxCount = 1 << 53

// count gives a member that is a whole number from 0 to maxCount, and whether there is one.
func count(holder any, key string) (int, bool) {
	n := text.Member[*big.Int](holder, key)
	if n == nil || !n.IsUint64() || n.Uint64() > maxCount {
		return 0, false
	}
	return int(n.Uint64()), true
}

// objects gives those items of a JSON array that are objects.
func objects(list []any) []*py.Dict {
	var found []*py.Dict
	for _, item := range list {
		if object, ok := item.(*py.Dict); ok {
			found = append(found, object)
		}
	}
	return found
}

// setText sets a member unless it would be empty.
func setText(object *py.Dict, key, value string) {
	if value != "" {
		object.Set(key, value)
	}
}

// setList sets a member unless it would be empty.
func setList(object *py.Dict, key string, value []any) {
	if len(value) > 0 {
		object.Set(key, value)
	}
}

// update sets the members of more in object, and gives object.
func update(object, more *py.Dict) *py.Dict {
	for key, value := range more.All() {
		object.Set(key, value)
	}
	return object
}

// without gives a copy of object that lacks some keys.
func without(object *py.Dict, keys ...string) *py.Dict {
	rest := object.Clone()
	for _, key := range keys {
		rest.Delete(key)
	}
	return rest
}
