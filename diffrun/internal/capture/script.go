package capture

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// maxNamed is how many of the files that were left out for one reason are named.
const maxNamed = 10

// keptHeaders are the response headers that clients act on. Others may name the user's account.
var keptHeaders = []string{"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry"}

// A builder puts a script together.
type builder struct {
	script   cases.Script
	rewriter *rewriter
	notes    []string
}

func newBuilder(secrets []string, placeholders map[string]string) *builder {
	return &builder{rewriter: newRewriter(secrets, placeholders)}
}

func (b *builder) note(format string, args ...any) {
	b.notes = append(b.notes, b.rewriter.keys.ReplaceAllString(fmt.Sprintf(format, args...), removedKey))
}

// addExchanges adds a reply for each model request, and a page for each other one.
func (b *builder) addExchanges(exchanges []*exchange) {
	for _, x := range exchanges {
		page := b.response(x)
		if !x.forModel {
			page.Path = b.rewriter.text(x.path)
			b.script.Pages = append(b.script.Pages, page)
			continue
		}
		reply := cases.Reply{Status: page.Status, Headers: page.Headers, Raw: page.Raw, Drop: page.Drop}
		if page.Raw == nil && page.Drop != cases.Before {
			reply.Body = &page.Body
		}
		b.script.Replies = append(b.script.Replies, reply)
	}
}

func (b *builder) response(x *exchange) cases.Page {
	if x.status == 0 {
		return cases.Page{Drop: cases.Before}
	}
	page := cases.Page{Headers: map[string]string{}, Raw: b.rewriter.raw(x.chunks)}
	if x.status != http.StatusOK {
		page.Status = x.status
	}
	if x.cut {
		page.Drop = cases.After
	}
	for _, name := range keptHeaders {
		if value := x.header.Get(name); value != "" {
			page.Headers[name] = b.rewriter.text(strings.ToValidUTF8(value, "\uFFFD"))
		}
	}
	// A response that came with its length goes back with one, unless only `raw` can spell it.
	if whole := strings.Join(page.Raw, ""); x.header.Get("Content-Length") != "" && !strings.Contains(whole, "{0x") {
		page.Body = whole
		page.Raw = nil
	}
	return page
}

func (b *builder) addFiles(files *startingFiles) {
	s := &b.script
	s.Files, s.FilesBase64 = map[string]string{}, map[string]string{}
	s.Executables, s.Symlinks = map[string]string{}, map[string]string{}
	parents := map[string]bool{}
	for _, e := range slices.Backward(files.entries) { // Children come before their folders.
		isText := utf8.Valid(e.Data) && !slices.Contains(e.Data, 0)
		switch {
		case !utf8.ValidString(e.Path) || b.rewriter.text(e.Path) != e.Path:
			files.leftOut = append(files.leftOut, omission{e.Path, "a script cannot spell the name"})
			continue
		case e.Mode.IsDir() && parents[e.Path]:
		case e.Mode.IsDir():
			s.Folders = append(s.Folders, e.Path)
		case !isText && (e.Mode&fs.ModeSymlink != 0 || b.rewriter.keys.Match(e.Data)):
			files.leftOut = append(files.leftOut, omission{e.Path, "no text, and either a link or with a key in it"})
			continue
		case e.Mode&fs.ModeSymlink != 0:
			s.Symlinks[e.Path] = b.rewriter.text(string(e.Data))
		case !isText:
			s.FilesBase64[e.Path] = base64.StdEncoding.EncodeToString(e.Data)
		case e.Mode&0o100 != 0:
			s.Executables[e.Path] = b.rewriter.text(string(e.Data))
		default:
			s.Files[e.Path] = b.rewriter.text(string(e.Data))
		}
		parents[path.Dir(e.Path)] = true
	}
	b.noteLeftOut(files.leftOut)
}

func (b *builder) noteLeftOut(leftOut []omission) {
	byReason := map[string][]string{}
	for _, o := range leftOut {
		byReason[o.why] = append(byReason[o.why], o.name)
	}
	for _, why := range slices.Sorted(maps.Keys(byReason)) {
		names := byReason[why]
		if len(names) > maxNamed {
			names = append(names[:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
		}
		b.note("left out (%s): %s", why, strings.Join(names, ", "))
	}
}

// write writes JSON if the name ends in .json, and TOML otherwise.
func (b *builder) write(to string) error {
	if b.rewriter.removedKeys {
		b.note("keys were replaced by %q", removedKey)
	}
	if b.rewriter.usedBrace {
		b.script.Repeat = map[string]cases.Repeat{braceRepeat: {Text: "{", Times: 1}}
	}
	b.script.Description = "Captured from a real run."
	if err := b.script.Validate(); err != nil {
		return fmt.Errorf("the capture makes no valid script: %w", err)
	}
	data := append(wire.Indent(b.script.Value(), 2), '\n')
	if !strings.EqualFold(filepath.Ext(to), ".json") {
		var err error
		if data, err = jsonToTOML(data); err != nil {
			return err
		}
	}
	return cases.WriteFile(to, data)
}

func jsonToTOML(data []byte) ([]byte, error) {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	var table map[string]any
	if err := decoder.Decode(&table); err != nil {
		return nil, err
	}
	var out strings.Builder
	err := toml.NewEncoder(&out).SetMarshalJSONNumbers(true).SetArraysMultiline(true).Encode(table)
	return []byte(out.String()), err
}
