package worker

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"time"

	"taidiff/port/py"
)

// maxSnapshotDepth is far deeper than a request can usefully nest. It stops the walk if a function has made an
// argument contain itself.
const maxSnapshotDepth = 100_000

// snapshot is a quick copy of what a function can change in its arguments. Equal snapshots from before and after a
// call prove that it changed nothing, which spares nearly every call the cost of encoding its arguments.
type snapshot struct {
	data []byte
	// unsure is set by a value that did not come from a request, or that is nested too deeply.
	unsure bool
}

func (s *snapshot) take(c *Call) {
	s.data = s.data[:0]
	s.unsure = false
	for _, value := range c.Args {
		s.addArgument(value)
	}
	for _, item := range c.Kwargs {
		s.addArgument(item.Value)
	}
}

func (s *snapshot) equal(other *snapshot) bool {
	return !s.unsure && !other.unsure && bytes.Equal(s.data, other.data)
}

// addArgument passes over the types that Python cannot change in place.
func (s *snapshot) addArgument(value any) {
	switch value.(type) {
	case nil, bool, *big.Int, float64, string:
		s.mark('-', 0)
	default:
		s.add(value, 0)
	}
}

func (s *snapshot) mark(kind byte, number uint64) {
	s.data = binary.AppendUvarint(append(s.data, kind), number)
}

func (s *snapshot) addText(text string) {
	s.mark('s', uint64(len(text)))
	s.data = append(s.data, text...)
}

func (s *snapshot) add(value any, depth int) {
	if s.unsure || depth > maxSnapshotDepth {
		s.unsure = true
		return
	}
	switch v := value.(type) {
	case nil:
		s.mark('n', 0)
	case bool:
		if v {
			s.mark('t', 0)
		} else {
			s.mark('f', 0)
		}
	case float64:
		s.mark('.', math.Float64bits(v))
	case *big.Int:
		s.addInt(v)
	case string:
		s.addText(v)
	case []byte:
		s.mark('b', uint64(len(v)))
		s.data = append(s.data, v...)
	case []any:
		s.mark('[', uint64(len(v)))
		for _, item := range v {
			s.add(item, depth+1)
		}
	case *py.Dict:
		s.mark('{', uint64(v.Len()))
		for key, item := range v.All() {
			s.addText(key)
			s.add(item, depth+1)
		}
	case time.Time, time.Duration, Date, Decimal, Path, Enum, Tagged, Slice:
		s.addText(string(encoded(v)))
	default:
		s.unsure = true
	}
}

func (s *snapshot) addInt(n *big.Int) {
	if n == nil {
		s.mark('n', 0)
		return
	}
	s.mark('i', uint64(n.Sign()))
	for _, word := range n.Bits() {
		s.mark('w', uint64(word))
	}
}
