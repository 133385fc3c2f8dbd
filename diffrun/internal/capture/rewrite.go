package capture

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// minSecretBytes keeps a dummy key such as "k" or "ollama" from being replaced all over a text.
	minSecretBytes = 8
	removedKey     = "removed-key"
	// braceRepeat names the script's repeat that stands for a "{" which must not begin a placeholder.
	braceRepeat = "brace"
	// keyShapes matches the keys of common services, which a file may hold although this run never sent them.
	keyShapes = `\bsk-[\w-]{20,}|\bAIza[\w-]{35}|\bgh[pousr]_\w{36,}|\bgithub_pat_\w{22,}|\bAKIA[A-Z0-9]{16}|` +
		`\bxox[abprs]-[\w-]{10,}|\bhf_[A-Za-z0-9]{30,}|\bgsk_\w{40,}|` +
		`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----`
)

var (
	// lookalike matches a text that a script would expand.
	lookalike = regexp.MustCompile(`\{(url|home|workspace|project|bin|reference|data|python|python_version|` +
		braceRepeat + `|0x[[:xdigit:]]{2})\}`)
	// jsonMember matches a member whose value is a string. Its groups are the key, and the value as it is spelt.
	jsonMember = regexp.MustCompile(`"(\w+)"\s*:\s*"((?:[^"\\]|\\.)*)"`)
	nameByte   = regexp.MustCompile(`^[\w-]`)
)

// A rewriter turns what was captured into the texts of a script. It removes keys, and puts placeholders for the paths
// of this machine, so that a replay works on its own files and not on the user's.
type rewriter struct {
	keys, paths  *regexp.Regexp
	placeholders map[string]string // by path

	removedKeys, usedBrace bool
}

func newRewriter(secrets []string, placeholders map[string]string) *rewriter {
	secrets = slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		return len(secret) < minSecretBytes || !utf8.ValidString(secret)
	})
	return &rewriter{
		keys:         regexp.MustCompile(strings.Join(append(literals(secrets), keyShapes), "|")),
		paths:        regexp.MustCompile(strings.Join(literals(slices.Collect(maps.Keys(placeholders))), "|")),
		placeholders: placeholders,
	}
}

// literals returns patterns for some texts, longest first. They also match a text whose slashes, quotes and
// backslashes JSON has escaped, even more than once.
func literals(texts []string) []string {
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	escaped := strings.NewReplacer("/", `\\*/`, `"`, `\\*"`, `\\`, `\\+`)
	var patterns []string
	for _, text := range slices.Compact(texts) {
		patterns = append(patterns, escaped.Replace(regexp.QuoteMeta(strings.ToValidUTF8(text, ""))))
	}
	return patterns
}

// edits holds what to write in place of the bytes at some offsets.
type edits map[int]string

// replace puts a text in place of the bytes at some offsets, unless an earlier edit has taken the first.
func (e edits) replace(offsets []int, text string) {
	if _, taken := e[offsets[0]]; taken {
		return
	}
	for _, offset := range offsets {
		e[offset] = ""
	}
	e[offsets[0]] = text
}

// A view is some of the bytes of a text, with the offset of each.
type view struct {
	text    []byte
	offsets []int
}

func (v *view) add(text []byte, start, end int) {
	v.text = append(v.text, text[start:end]...)
	for offset := start; offset < end; offset++ {
		v.offsets = append(v.offsets, offset)
	}
}

// viewsOf returns a text itself, and then the strings of each JSON key joined. A stream cuts a key or a path anywhere,
// and sends each piece in an event of its own.
func viewsOf(text []byte) []*view {
	whole := &view{}
	whole.add(text, 0, len(text))
	views := []*view{whole}
	byKey := map[string]*view{}
	for _, at := range jsonMember.FindAllSubmatchIndex(text, -1) {
		key := string(text[at[2]:at[3]])
		if byKey[key] == nil {
			byKey[key] = &view{}
			views = append(views, byKey[key])
		}
		byKey[key].add(text, at[4], at[5])
	}
	return views
}

// find returns the edits that a text needs.
func (r *rewriter) find(text []byte) edits {
	found := edits{}
	views := viewsOf(text)
	for _, v := range views {
		for _, at := range r.keys.FindAllIndex(v.text, -1) {
			r.removedKeys = true
			for _, offset := range v.offsets[at[0]:at[1]] {
				found[offset] = ""
			}
			found[v.offsets[at[0]]] = removedKey
		}
	}
	// The joined strings come first, because a piece of a path in the workspace may be the whole path of the home.
	for _, v := range slices.Backward(views) {
		for _, at := range r.paths.FindAllIndex(v.text, -1) {
			if isPartOfName(v, at[0], at[1]) {
				continue
			}
			path := strings.ReplaceAll(string(v.text[at[0]:at[1]]), `\`, "")
			found.replace(v.offsets[at[0]:at[1]], r.placeholders[path])
		}
	}
	for _, at := range lookalike.FindAllIndex(text, -1) {
		r.usedBrace = true
		found.replace([]int{at[0]}, "{"+braceRepeat+"}")
	}
	return found
}

// isPartOfName reports whether a match goes on into a longer name, as /home/al does in /home/alice and in /x/home/al.
func isPartOfName(v *view, start, end int) bool {
	afterEscape := start > 1 && v.text[start-2] == '\\'
	return nameByte.Match(v.text[end:]) || start > 0 && !afterEscape && nameByte.Match(v.text[start-1:start])
}

// text rewrites valid UTF-8.
func (r *rewriter) text(text string) string {
	return string(r.find([]byte(text)).apply([]byte(text), 0))
}

// apply edits the part of a text that begins at an offset.
func (e edits) apply(part []byte, offset int) []byte {
	var out []byte
	for i, b := range part {
		if text, edited := e[offset+i]; edited {
			out = append(out, text...)
		} else {
			out = append(out, b)
		}
	}
	return out
}

// raw rewrites the chunks of a response, as a reply's `raw` spells them.
func (r *rewriter) raw(chunks [][]byte) []string {
	whole := bytes.Join(chunks, nil)
	found := r.find(whole)
	for offset, text := range found {
		if text == "{"+braceRepeat+"}" { // The server reads byte escapes after the script has been expanded.
			found[offset] = "{0x7B}"
		}
	}
	var writes []string
	offset := 0
	for _, chunk := range chunks {
		if edited := found.apply(chunk, offset); len(edited) > 0 {
			writes = append(writes, escapeBytes(edited))
		}
		offset += len(chunk)
	}
	return writes
}

// escapeBytes spells each byte that is not UTF-8 as in {0xC3}.
func escapeBytes(data []byte) string {
	var out strings.Builder
	for len(data) > 0 {
		char, size := utf8.DecodeRune(data)
		if char == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, "{0x%02X}", data[0])
		} else {
			out.Write(data[:size])
		}
		data = data[size:]
	}
	return out.String()
}
