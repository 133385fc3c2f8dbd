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
	files      map[string]file
	names      []string // These are the keys of files.
	folders    []string
	strayLinks map[string]string // These links lead to a folder or to nothing, and only a tool that walks meets them.
	newPaths   []string          // Earlier calls named these paths, and may have written them.
	pages      []cases.Page
	pools      map[string]wire.Array
	tools      []*tool
	needs      []string // The calls so far run these programs.

	// These are about the call being drawn.
	aim     aim
	current string   // It names this path.
	touched []string // It may touch these things.
	words   []string // Its tool has these literals.
	limits  []int    // Its tool may cut a text at these lengths.
}

// workspaceSpec gives strings that are safe for an agent to open, run or fetch. Fragments stay out of them.
// It allows any string, so allows cannot tell whether an edited one is still safe.
type workspaceSpec func(*source) string

func (w workspaceSpec) draw(s *source) wire.Value { return w(s) }

func (workspaceSpec) allows(v wire.Value) bool { return isString(v) }

func newScriptState(s *source) *scriptState {
	w := &scriptState{files: map[string]file{}, folders: []string{"."}, pools: map[string]wire.Array{}}
	unused := slices.Clone(workspaceFiles)
	for range s.between(2, 6) {
		at := s.below(len(unused))
		w.add(unused[at], file{content: s.text(drawFile)})
		unused = slices.Delete(unused, at, at+1)
	}
	for range max(0, s.between(-1, 2)) {
		w.aimedFile(s, pick(s, []aim{aimExecutable, aimLink, aimReadOnly, aimLatin1, aimBinary, aimEmpty}))
	}
	if s.oneIn(3) {
		w.folders = append(w.folders, "empty")
	}
	if s.oneIn(6) {
		w.strayLinks = map[string]string{"broken.txt": "nowhere.txt"}
		if len(w.folders) > 1 {
			w.strayLinks["shortcut"] = w.folders[1]
		}
	}
	return w
}

func (w *scriptState) add(name string, f file) {
	w.names = append(w.names, name)
	w.files[name] = f
	for dir := path.Dir(name); !slices.Contains(w.folders, dir); dir = path.Dir(dir) {
		w.folders = append(w.folders, dir)
	}
}

// addTo adds the workspace, pages and needs to a script. The script's own files take precedence.
func (w *scriptState) addTo(script *cases.Script) {
	own := script.Entries()
	unused := func(name string) bool {
		return !slices.ContainsFunc(own, func(e cases.Entry) bool { return e.Path == name })
	}
	put := func(table *map[string]string, name, value string) {
		if unused(name) {
			*table = maps.Collect(maps.All(*table)) // The table may be nil, or shared with a scene.
			(*table)[name] = value
		}
	}
	for _, name := range w.names {
		f := w.files[name]
		if f.readOnly && unused(name) {
			script.ReadOnly = append(script.ReadOnly, name)
		}
		switch {
		case f.executable:
			put(&script.Executables, name, f.content)
		case f.linkTo != "":
			put(&script.Symlinks, name, f.linkTo)
			name = f.linkTo
			fallthrough
		default:
			if utf8.ValidString(f.content) {
				put(&script.Files, name, f.content)
			} else {
				put(&script.FilesBase64, name, base64.StdEncoding.EncodeToString([]byte(f.content)))
			}
		}
	}
	for name, target := range w.strayLinks {
		put(&script.Symlinks, name, target)
	}
	if slices.Contains(w.folders, "empty") && unused("empty") {
		script.Folders = append(script.Folders, "empty")
	}
	script.Pages = append(script.Pages, w.pages...)
	script.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(script.Needs, w.needs))))
}

// workspaceFile returns a file that the workspace starts with.
func workspaceFile(s *source) string {
	w := s.state
	if _, hasFile := aimedFiles[w.aim]; hasFile || w.aim == aimLimit {
		w.current = w.aimedFile(s, w.aim)
	} else {
		w.current = pick(s, w.names)
	}
	return w.touchPath(w.current)
}

func workspaceFolder(s *source) string { return s.state.touchPath(pick(s, s.state.folders)) }

// workspacePath mostly returns a file that exists. The path is always inside the workspace.
func workspacePath(s *source) string {
	w := s.state
	if w.aim != aimNothing {
		return aimedPath(s)
	}
	name := pick(s, w.names)
	w.current = name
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
	return w.touchPath(s.maybe(6, "./", "{workspace}/", "{workspace}/", pick(s, w.folders)+"/./") + w.current)
}

// aimedPath returns a path that meets the call's aim. A second path, such as where to move the first, is a new one.
func aimedPath(s *source) string {
	w := s.state
	switch {
	case w.current != "":
		return w.touchPath(newPath(s, ""))
	case w.aim == aimFailure:
		w.current = "missing.txt"
	case w.aim == aimFolder:
		w.add("folder/inside.txt", file{content: "inside\n"})
		w.current = "folder"
	default:
		return workspaceFile(s)
	}
	return w.touchPath(w.current)
}

func newPath(s *source, folder string) string {
	stem := s.of("new", "résumé", "two words", "新")
	name := folder + stem + strconv.Itoa(len(s.state.newPaths)) + s.of(".txt", ".md", "")
	s.state.newPaths = append(s.state.newPaths, name)
	return name
}

func workspaceGlob(s *source) string {
	s.state.touch(touchesAll)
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

// poolSpec mostly gives a value that the conversation has already drawn for this pool, and otherwise one of inner.
type poolSpec struct {
	pool  string
	inner spec
}

func (p poolSpec) draw(s *source) wire.Value {
	s.state.touch(touchesAll) // A pool names things that the agent keeps, and any tool may list those.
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
