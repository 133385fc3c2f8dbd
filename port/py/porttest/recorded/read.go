package recorded

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
)

// Line is one case. Its Remarks are empty unless the answer is more than a value, as when the reference crashed.
type Line struct {
	Input, Answer, Remarks []byte
}

// ParseLine reads a line of a suite's file.
func ParseLine(text []byte) Line {
	var l Line
	l.Input, text, _ = bytes.Cut(bytes.TrimSuffix(text, []byte("\n")), []byte("\t"))
	l.Answer, l.Remarks, _ = bytes.Cut(text, []byte("\t"))
	return l
}

// Append undoes ParseLine.
func (l Line) Append(b []byte) []byte {
	b = append(append(append(b, l.Input...), '\t'), l.Answer...)
	if len(l.Remarks) > 0 {
		b = append(append(b, '\t'), l.Remarks...)
	}
	return append(b, '\n')
}

// ReadBlock returns the cases in one of a suite's blocks. It is safe for concurrent use.
func (x *Index) ReadBlock(s *Suite, block Block) ([]Line, error) {
	text, err := x.inflate(s, block)
	if err != nil {
		return nil, x.damaged(s.File, err)
	}
	lines := make([]Line, 0, block.Cases)
	for line := range bytes.Lines(text) {
		lines = append(lines, ParseLine(line))
	}
	if len(lines) != block.Cases {
		return nil, x.damaged(s.File, fmt.Errorf("a block has %d cases, want %d", len(lines), block.Cases))
	}
	return lines, nil
}

func (x *Index) inflate(s *Suite, block Block) ([]byte, error) {
	file, err := os.Open(filepath.Join(x.Dir, s.File))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rest := io.NewSectionReader(file, block.Offset, math.MaxInt64-block.Offset)
	member, err := gzip.NewReader(bufio.NewReaderSize(rest, 32<<10))
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	text := bytes.NewBuffer(make([]byte, 0, blockBytes+blockBytes/8))
	_, err = text.ReadFrom(member)
	return text.Bytes(), err
}

// Lines yields a suite's cases in order. An error is the last thing that it yields.
func (x *Index) Lines(s *Suite) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for _, block := range s.Blocks {
			lines, err := x.ReadBlock(s, block)
			if err != nil {
				yield(Line{}, err)
				return
			}
			for _, line := range lines {
				if !yield(line, nil) {
					return
				}
			}
		}
	}
}
