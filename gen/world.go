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

// world is what a conversation has set up so far.
type world struct {
	files   map[string]string // the bytes that the workspace starts with
	names   []string          // of those files
	folders []string
	named   []string // new paths that earlier calls named, and may have written
	current string   // the path that the call being drawn names
	pages   []cases.Page
	pools   map[string]wire.Array
	tools   []*tool
	needs   []string
}

// worldNames are the generators whose values are safe for an agent to open, run or fetch. Fragments stay out of them.
var worldNames = map[string]func(*source) string{
	"workspace-path":   workspacePath,
	"workspace-file":   workspaceFile,
	"workspace-folder": func(s *source) string { return pick(s, s.world.folders) },
	"workspace-glob":   workspaceGlob,
	"file-text":        fileText,
	"command":          drawCommand,
	"server-url":       serverURL,
}

// No two of these differ only in case or normal form, which some file systems ignore.
var workspaceNames = []string{
	"a.txt", "notes.md", "README", "Zebra.txt", "data.csv", ".hidden", "10.log", "9.log", "with space.txt", "é.txt", "日本語.md",
	"😀.txt", "ｚ.txt", "it's [1].txt", "src/main.py", "src/lib/deep.go", "src-old.txt", "docs/guide.md", "docs/ü/n.txt",
}

func newWorld(s *source) *world {
	w := &world{files: map[string]string{}, folders: []string{"."}, pools: map[string]wire.Array{}}
	names := slices.Clone(workspaceNames)
	shuffle(s, names)
	w.names = names[:s.between(2, 6)]
	for _, name := range w.names {
		w.files[name] = drawFile(s)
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
	size, end := s.between(20, 400), s.of("\n", "\n", "\r\n")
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

// furnish adds the world to a script, whose own files win.
func (w *world) furnish(script *cases.Script) {
	files, binary := map[string]string{}, map[string]string{}
	own := script.Entries()
	free := func(name string) bool {
		return !slices.ContainsFunc(own, func(e cases.Entry) bool { return e.Path == name })
	}
	for name, content := range w.files {
		switch {
		case !free(name):
		case utf8.ValidString(content):
			files[name] = content
		default:
			binary[name] = base64.StdEncoding.EncodeToString([]byte(content))
		}
	}
	maps.Copy(files, script.Files)
	maps.Copy(binary, script.FilesBase64)
	script.Files, script.FilesBase64 = files, binary
	if slices.Contains(w.folders, "empty") && free("empty") {
		script.Folders = append(script.Folders, "empty")
	}
	script.Pages = append(script.Pages, w.pages...)
	script.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(script.Needs, w.needs))))
}

func workspaceFile(s *source) string {
	s.world.current = pick(s, s.world.names)
	return s.world.current
}

func workspacePath(s *source) string {
	w := s.world
	name := workspaceFile(s)
	switch way := s.below(20); {
	case way < 5 && len(w.named) > 0:
		w.current = pick(s, w.named)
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
	name := folder + s.of("new", "résumé", "two words", "新") + strconv.Itoa(len(s.world.named)) + s.of(".txt", ".md", "")
	s.world.named = append(s.world.named, name)
	return name
}

func workspaceGlob(s *source) string {
	name := pick(s, s.world.names)
	if s.oneIn(2) {
		return s.of("*", "**", "**/*", "*/*", ".h*", "*.txt", "**/*"+path.Ext(name), "[a-z]*", "[!a-z]*", "?.*", "src/**", "*.none")
	}
	// Built part by part, so that it can neither begin with a slash nor hold "..".
	parts := strings.Split(name, "/")
	for i, part := range parts {
		first := prefix(part, 1)
		parts[i] = s.of(part, part, "*", "?"+part[len(first):], "["+first+"]*", prefix(part, 2)+"*", "*"+path.Ext(part))
	}
	return strings.Join(parts, "/")
}

func fileText(s *source) string {
	content, ok := s.world.files[s.world.current]
	if !ok {
		content = s.world.files[pick(s, s.world.names)]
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

func pooled(name string, inner spec) spec {
	out := inner
	out.draw = func(s *source) wire.Value {
		if old := s.world.pools[name]; len(old) > 0 && !s.oneIn(4) {
			if v := pick(s, old); inner.allows(v) {
				return v
			}
		}
		v := inner.draw(s)
		s.world.pools[name] = append(s.world.pools[name], v)
		return v
	}
	return out
}
