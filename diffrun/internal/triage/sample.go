package triage

import (
	"hash/crc32"
	"maps"
	"slices"
	"sync"
)

// maxSampledBytes is the size of the largest input that a Sample keeps.
const maxSampledBytes = 400

// Sample holds up to Limit short inputs. Which it keeps does not depend on the order in which they come.
// It is safe for concurrent use.
type Sample struct {
	Limit int

	mu     sync.Mutex
	inputs map[uint32][]byte // by hash
	halved int               // the number of the hash's high bits that must be zero
}

// Add offers an encoded input.
func (s *Sample) Add(input []byte) {
	if len(input) > maxSampledBytes {
		return
	}
	hash := crc32.ChecksumIEEE(input)
	s.mu.Lock()
	defer s.mu.Unlock()
	dropped := func(hash uint32, _ []byte) bool { return uint64(hash)>>(32-s.halved) != 0 }
	if dropped(hash, input) {
		return
	}
	if s.inputs == nil {
		s.inputs = map[uint32][]byte{}
	}
	s.inputs[hash] = input
	if len(s.inputs) > s.Limit {
		s.halved++
		maps.DeleteFunc(s.inputs, dropped)
	}
}

// Inputs returns the inputs in the order of their hashes.
func (s *Sample) Inputs() [][]byte {
	var inputs [][]byte
	for _, hash := range slices.Sorted(maps.Keys(s.inputs)) {
		inputs = append(inputs, s.inputs[hash])
	}
	return inputs
}
