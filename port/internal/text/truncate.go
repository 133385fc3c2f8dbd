package text

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"taidiff/port/py"
)

// Truncate keeps the start of s. The limit is in code points, and the ellipsis counts towards it.
func Truncate(s string, limit int) string { return elide(s, limit, limit-1) }

// TruncateTail keeps the end.
func TruncateTail(s string, limit int) string { return elide(s, limit, 0) }

// TruncateMiddle keeps both ends, and of an odd number the start gets more.
func TruncateMiddle(s string, limit int) string { return elide(s, limit, limit/2) }

func elide(s string, limit, head int) string {
	length := py.Len(s)
	if length <= limit {
		return s
	}
	if limit <= 0 {
		return ""
	}
	return py.Slice(s, 0, head) + "…" + py.Slice(s, length-(limit-1-head), math.MaxInt)
}

// TruncateLines keeps the first lines, and counts the others in a line of its own.
func TruncateLines(s string, maxLines int) string {
	lines, kept := slices.Collect(strings.Lines(s)), max(maxLines, 0)
	if len(lines) <= kept {
		return s
	}
	return fmt.Sprintf("%s[and %d more]", strings.Join(lines[:kept], ""), len(lines)-kept)
}

// ChunkLines packs whole lines into chunks that join to give s. Only a line longer than a chunk is split.
func ChunkLines(s string, maxChars int) ([]string, error) {
	if maxChars < 1 {
		return nil, py.Errorf("ValueError", "max_chars must be at least 1")
	}
	var chunks []string
	start, offset, used := 0, 0, 0
	cutAt := func(end int) { chunks, start, used = append(chunks, s[start:end]), end, 0 }
	for line := range strings.Lines(s) {
		if used > 0 && used+py.Len(line) > maxChars {
			cutAt(offset)
		}
		for i := range py.Runes(line) {
			if used == maxChars {
				cutAt(offset + i)
			}
			used++
		}
		offset += len(line)
	}
	if used > 0 {
		cutAt(offset)
	}
	return chunks, nil
}
