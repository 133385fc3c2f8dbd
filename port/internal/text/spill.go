package text

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"taidiff/port/py"
)

// HeadBytes and TailBytes are how much of a long stream the model sees at first.
const (
	HeadBytes = 2048
	TailBytes = 2048
)

const (
	pageBytes   = 4096
	addressForm = "steps/<agent-id>/<NNN>/tools/<tool-id>/output.json#<stdout|stderr>@<offset>"
)

var (
	addressPattern = regexp.MustCompile(`^(steps/([^/]+)/[0-9]+/tools/([^/]+)/output\.json)#(stdout|stderr)@\+?([0-9]+)$`)
	plainSegment   = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9_.:-]{0,99}$`)
)

// Address is a byte of one stream in a capture record.
type Address struct {
	Record, AgentID, Stream string
	Offset                  uint64
}

// SpillAddress parses an address. Nothing is trimmed or normalised.
func SpillAddress(s string) (Address, error) {
	isDots := func(id string) bool { return id == "." || id == ".." }
	if parts := addressPattern.FindStringSubmatch(s); parts != nil && !isDots(parts[2]) && !isDots(parts[3]) {
		if offset, err := strconv.ParseUint(parts[5], 10, 64); err == nil {
			return Address{parts[1], parts[2], parts[4], offset}, nil
		}
	}
	return Address{}, fmt.Errorf("%s is not an address: the form is %s; copy it from the marker", py.Repr(s), addressForm)
}

// SpillSegment gives a folder's name for any id: the id itself if it is plain, else a digest of it.
func SpillSegment(id string) string {
	if plainSegment.MatchString(id) {
		return id
	}
	digest := sha256.Sum256([]byte(id))
	return fmt.Sprintf("+%x", digest[:8])
}

// SpillCut puts a marker for the middle of a long stream. A character on either edge goes with the middle.
func SpillCut(s, stream, record string, head, tail int) string {
	if len(s) <= head+tail {
		return s
	}
	first, last := strings.ToValidUTF8(s[:head], ""), strings.ToValidUTF8(s[len(s)-tail:], "")
	marker := fmt.Sprintf("[... %[1]s is %[2]d bytes in %[3]d lines; the first %[4]d and last %[5]d bytes are "+
		"shown; all is in %[6]s; call read_tool_output with address %[6]s#%[1]s@%[4]d ...]",
		stream, len(s), strings.Count(EndLine(s), "\n"), len(first), len(last), record)
	return EndLine(first) + marker + "\n" + last
}

// SpillPage gives a page of a stream and its banner. Either edge moves back to the start of a character.
func SpillPage(s string, at Address) (page, banner string, err error) {
	if at.Offset > uint64(len(s)) {
		return "", "", fmt.Errorf("offset %d is past the end of %s, which has %d bytes", at.Offset, at.Stream, len(s))
	}
	start := characterStart(s, int(at.Offset))
	end := characterStart(s, min(start+pageBytes, len(s)))
	rest := "end of stream"
	if end < len(s) {
		rest = fmt.Sprintf("continue with address %s#%s@%d", at.Record, at.Stream, end)
	}
	banner = fmt.Sprintf("read_tool_output: bytes %d-%d of %d from %s %s; %s\n",
		start, end, len(s), at.Record, at.Stream, rest)
	return s[start:end], banner, nil
}

// Envelope gives what the model sees of a command.
func Envelope(code int, stdout, stderr string) string {
	result := fmt.Sprintf("Exit code: %d\n%s", code, stdout)
	if stderr == "" {
		return result
	}
	return EndLine(result) + "--- stderr ---\n" + stderr
}

// EndLine adds a newline to a last line that lacks one.
func EndLine(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}

func characterStart(s string, offset int) int {
	for offset < len(s) && !utf8.RuneStart(s[offset]) {
		offset--
	}
	return offset
}
