package gen

import (
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// scriptState is what a conversation has set up so far.
type scriptState struct {
	files    map[string]string // The workspace starts with these contents.
	names    []string          // These are the keys of files.
	folders  []string
	newPaths []string // Earlier calls named these paths, and may have written them.
	current  string   // The call being drawn names this path.
	pages    []cases.Page
	pools    map[string]wire.Array
	tools    []*tool
	needs    []string // The calls so far run these programs.
}

// workspaceSpec gives strings that are safe for an agent to open, run or fetch. Fragments stay out of them.
// It allows any string, so allows cannot tell whether an edited one is still safe.
type workspaceSpec func(*source) string

func (w workspaceSpec) draw(s *source) wire.Value { return w(s) }

func (workspaceSpec) allows(v wire.Value) bool { return isString(v) }

// No two of these differ only in case or normal form, which some file systems ignore.
var workspaceFiles = []string{
	"a.txt", "notes.md", "README", "Zebra.txt", "data.csv", ".hidden", "10.log", "9.log", "with space.txt",
	"é.txt", "日本語.md", "😀.txt", "ｚ.txt", "it's [1].txt", "src/main.py", "src/lib/deep.go", "src-old.txt",
	"docs/guide.md", "docs/ü/n.txt",
}

func newScriptState(s *source) *scriptState {
	w := &scriptState{files: map[string]string{}, folders: []string{"."}, pools: map[string]wire.Array{}}
	unused := slices.Clone(workspaceFiles)
	for range s.between(2, 6) {
		at := s.below(len(unused))
		name := unused[at]
		unused = slices.Delete(unused, at, at+1)
		w.names = append(w.names, name)
		w.files[name] = s.text(drawFile)
		for dir := path.Dir(name); !slices.Contains(w.folders, dir); dir = path.Dir(dir) {
			w.folders = append(w.folders, dir)
		}
	}
	if s.oneIn(3) {
		w.folders = append(w.folders, "empty")
	}
	return w
}

func drawFile(s *source) string {
	size := s.between(20, 400)
	end := s.of("\n", "\n", "\r\n")
	switch s.below(16) {
	case 0:
		return ""
	case 1:
		return drawBytes(s)
	case 2:
		return plainText.within(s, unbounded)
	case 3:
		size = s.between(3000, pick(s, []int{9000, 9000, 120_000}))
	case 4:
		return s.fill(s.between(200, 6000), func(s *source) string { return pick(s, foreignWords) })
	}
	text := s.fill(size, func(s *source) string {
		line := strings.ReplaceAll(s.fill(s.below(60), prosePiece), "\n", " ")
		return s.maybe(5, "\t", "    ") + line + s.maybe(8, oddPiece(s)) + end
	})
	if s.oneIn(8) {
		head, tail := s.cut(text)
		text = head + badUTF8(s) + tail
	}
	return s.maybe(16, "\ufeff") + strings.TrimSuffix(text, s.maybe(4, end))
}

// addTo adds the workspace, pages and needs to a script. The script's own files take precedence.
func (w *scriptState) addTo(script *cases.Script) {
	files, binary := map[string]string{}, map[string]string{}
	own := script.Entries()
	unused := func(name string) bool {
		return !slices.ContainsFunc(own, func(e cases.Entry) bool { return e.Path == name })
	}
	for name, content := range w.files {
		switch {
		case !unused(name):
		case utf8.ValidString(content):
			files[name] = content
		default:
			binary[name] = base64.StdEncoding.EncodeToString([]byte(content))
		}
	}
	maps.Copy(files, script.Files)
	maps.Copy(binary, script.FilesBase64)
	script.Files = files
	script.FilesBase64 = binary
	if slices.Contains(w.folders, "empty") && unused("empty") {
		script.Folders = append(script.Folders, "empty")
	}
	script.Pages = append(script.Pages, w.pages...)
	script.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(script.Needs, w.needs))))
}

func workspaceFile(s *source) string {
	s.state.current = pick(s, s.state.names)
	return s.state.current
}

func workspaceFolder(s *source) string { return pick(s, s.state.folders) }

// workspacePath mostly returns a file that exists. The path is always inside the workspace.
func workspacePath(s *source) string {
	w := s.state
	name := workspaceFile(s)
	switch way := s.below(20); {
	case way < 5 && len(w.newPaths) > 0:
		w.current = pick(s, w.newPaths)
	case way >= 5 && way < 8:
		w.current = newPath(s, s.maybe(2, "out/", "out/a/b/", "src/"))
	case way == 8:
		w.current = s.of("missing.txt", "no/such/file", name+"/below", name+"/")
	case way == 9:
		w.current = pick(s, w.folders) + s.maybe(3, "/")
	}
	return s.maybe(6, "./", "{workspace}/", "{workspace}/", pick(s, w.folders)+"/./") + w.current
}

func newPath(s *source, folder string) string {
	stem := s.of("new", "résumé", "two words", "新")
	name := folder + stem + strconv.Itoa(len(s.state.newPaths)) + s.of(".txt", ".md", "")
	s.state.newPaths = append(s.state.newPaths, name)
	return name
}

func workspaceGlob(s *source) string {
	name := pick(s, s.state.names)
	if s.oneIn(2) {
		return s.of("*", "**", "**/*", "*/*", ".h*", "*.txt", "**/*"+path.Ext(name),
			"[a-z]*", "[!a-z]*", "?.*", "src/**", "*.none")
	}
	// The pattern is built part by part, so that it can neither begin with a slash nor hold "..".
	parts := strings.Split(name, "/")
	for i, part := range parts {
		first := prefix(part, 1)
		parts[i] = s.of(part, part, "*", "?"+part[len(first):], "["+first+"]*", prefix(part, 2)+"*", "*"+path.Ext(part))
	}
	return strings.Join(parts, "/")
}

// fileText mostly returns a piece of the file that the same call names.
func fileText(s *source) string {
	content, ok := s.state.files[s.state.current]
	if !ok {
		content = s.state.files[pick(s, s.state.names)]
	}
	content = strings.ToValidUTF8(content, "\ufffd")
	lines := strings.SplitAfter(content, "\n")
	at := s.below(max(1, len(lines)-1))
	switch s.below(10) {
	case 0:
		return "not in the file"
	case 1, 2:
		return s.pieceOf(prefix(content, 500))
	case 3, 4:
		both := strings.Join(lines[at:min(at+2, len(lines))], "")
		return s.of(both, strings.ReplaceAll(both, "\r\n", "\n"))
	}
	return strings.TrimRight(lines[at], "\r\n")
}

// poolSpec mostly gives a value that the conversation has already drawn for this pool, and otherwise one of inner.
type poolSpec struct {
	pool  string
	inner spec
}

func (p poolSpec) draw(s *source) wire.Value {
	if old := s.state.pools[p.pool]; len(old) > 0 && !s.oneIn(4) {
		if v := pick(s, old); p.allows(v) {
			return v
		}
	}
	v := p.inner.draw(s)
	s.state.pools[p.pool] = append(s.state.pools[p.pool], v)
	return v
}

func (p poolSpec) allows(v wire.Value) bool { return p.inner.allows(v) }

func (p poolSpec) allowsPart(text string, budget *int) bool { return allowsPart(p.inner, text, budget) }
