package gen

import (
	"net/url"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

// refSpec is a $ref that stands inside the schema to which it refers.
type refSpec struct {
	identity string // This is the schema that holds the $ref, as JSON.
	nesting  int    // So many containers enclose its outermost use.
	level    int    // It is the open reference of this number, from 1.
	target   spec
}

func (r *refSpec) draw(s *source) wire.Value {
	s.recursions++
	v := r.target.draw(s)
	s.recursions--
	return v
}

func (r *refSpec) allows(v wire.Value) bool { return r.target.allows(v) }

func (r *refSpec) requiredRef() int { return r.level }

// reference compiles a schema that has a $ref. Only a recursive use becomes a refSpec, and any other is expanded.
func (c *schemaCompiler) reference(t table) (spec, error) {
	path, err := t.text("$ref")
	if err != nil {
		return nil, err
	}
	target, ok := resolve(c.root, path)
	if !ok {
		return nil, t.errorf("$ref", "%q is not in this schema; only local references such as #/$defs/name work", path)
	}
	merged, err := merge(t.without("$ref"), target)
	if err != nil {
		return nil, err
	}
	identity := string(wire.Encode(t.Object))
	for _, ref := range c.open {
		if ref.identity != identity {
			continue
		}
		if ref.nesting == c.nesting {
			return nil, t.errorf("$ref", "%q refers to itself with no array or object in between", path)
		}
		return ref, nil
	}
	ref := &refSpec{identity: identity, nesting: c.nesting, level: len(c.open) + 1}
	c.open = append(c.open, ref)
	ref.target, err = c.compile(t.place, merged)
	c.open = c.open[:len(c.open)-1]
	if err == nil && requiredRef(ref.target) == ref.level {
		return nil, t.errorf("$ref", "%q always contains itself, so it has no finite value", path)
	}
	return ref.target, err
}

// resolve follows a JSON Pointer that is written as a URL's fragment.
func resolve(v wire.Value, path string) (wire.Value, bool) {
	path, err := url.PathUnescape(path)
	steps := strings.Split(path, "/")
	ok := err == nil && steps[0] == "#"
	for _, step := range steps[1:] {
		items, _ := v.(wire.Array)
		members, _ := v.(wire.Object)
		v = members.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
			v = items[i]
		}
	}
	return v, ok && v != nil
}
