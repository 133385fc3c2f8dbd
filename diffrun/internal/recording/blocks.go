package recording

import (
	"fmt"
	"slices"
	"sort"
	"sync"

	"taidiff/port/py/porttest/recorded"
)

// blocksPerJob is how many blocks stay in memory for each job. A job reads a batch's inputs and then its answers, so
// these must cover a batch, or blocks are unpacked twice.
const blocksPerJob = 12

// blockCache holds the blocks that were read last. It is safe for concurrent use.
type blockCache struct {
	size   int
	mu     sync.Mutex
	recent []*cachedBlock // the latest last
}

type cachedBlock struct {
	suite *recorded.Suite
	recorded.Block
	lines func() ([]recorded.Line, error)
}

// line returns a suite's case by its number.
func (c *blockCache) line(x *recorded.Index, s *recorded.Suite, number int) (recorded.Line, error) {
	block := c.find(x, s, number)
	if block == nil {
		return recorded.Line{}, fmt.Errorf("the recording in %s lacks a case of %s; record again", x.Dir, s.Name)
	}
	lines, err := block.lines()
	if err != nil {
		return recorded.Line{}, err
	}
	return lines[number-block.First], nil
}

func (c *blockCache) find(x *recorded.Index, s *recorded.Suite, number int) *cachedBlock {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range slices.Backward(c.recent) {
		if b.suite == s && number >= b.First && number < b.First+b.Cases {
			return b
		}
	}
	i := sort.Search(len(s.Blocks), func(i int) bool { return number < s.Blocks[i].First+s.Blocks[i].Cases })
	if i == len(s.Blocks) || number < s.Blocks[i].First {
		return nil
	}
	read := func() ([]recorded.Line, error) { return x.ReadBlock(s, s.Blocks[i]) }
	b := &cachedBlock{suite: s, Block: s.Blocks[i], lines: sync.OnceValues(read)}
	if len(c.recent) >= c.size {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	c.recent = append(c.recent, b)
	return b
}
