package text

import (
	"strings"

	"taidiff/port/py"
)

const maxLinkChars = 500

// htmlGap is what parts two pieces of text. Of several in a row, the widest counts.
type htmlGap int

const (
	noGap htmlGap = iota
	spaceGap
	cellGap
	lineGap
	paragraphGap
)

var (
	gapSpellings = [...]string{"", " ", " | ", "\n", "\n\n"}
	tagMarkers   = map[string]string{
		"li": "- ", "h1": "# ", "h2": "## ", "h3": "### ", "h4": "#### ", "h5": "##### ", "h6": "###### ",
	}
)

func gapAround(tag string) htmlGap {
	switch tag {
	case "td", "th":
		return cellGap
	case "address", "article", "aside", "caption", "dd", "details", "div", "dt", "figcaption", "footer", "form",
		"header", "li", "main", "nav", "option", "section", "summary", "tr":
		return lineGap
	case "blockquote", "dl", "figure", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "ol", "p", "pre", "table", "title", "ul":
		return paragraphGap
	}
	return noGap
}

// HTMLToText gives the text of a page, with headings, list items and links marked, in time that is linear in its
// length. Links are joined to base.
func HTMLToText(source, base string) string {
	w := &htmlWriter{base: base}
	scanHTML(py.UniversalNewlines(source), w.text, w.tag)
	return w.out.String()
}

type htmlWriter struct {
	out                strings.Builder
	base, marker, href string
	gap                htmlGap
	preformatted       bool
	linkStart          int
}

func (w *htmlWriter) text(s string) {
	if w.preformatted {
		for i, line := range strings.Split(s, "\n") {
			if i > 0 {
				w.newLine()
			}
			w.put(line)
		}
		return
	}
	if py.LStrip(s) != s {
		w.gap = max(w.gap, spaceGap)
	}
	w.put(strings.Join(py.Fields(s), " "))
	if py.RStrip(s) != s {
		w.gap = max(w.gap, spaceGap)
	}
}

func (w *htmlWriter) tag(tag htmlTag) {
	w.gap = max(w.gap, gapAround(tag.name))
	if marker, ok := tagMarkers[tag.name]; ok {
		w.marker = marker
		if tag.closing {
			w.marker = ""
		}
	}
	switch tag.name {
	case "br":
		w.newLine()
	case "pre":
		w.preformatted = !tag.closing
	case "img":
		if words := py.Fields(tag.attributes["alt"]); len(words) > 0 {
			w.put("[" + strings.Join(words, " ") + "]")
		}
	case "a":
		w.endLink()
		w.href, w.linkStart = py.Strip(tag.attributes["href"]), w.out.Len()
		if tag.closing {
			w.href = ""
		}
	}
}

func (w *htmlWriter) endLink() {
	if w.href == "" || w.href[0] == '#' || w.out.Len() == w.linkStart {
		return
	}
	if url, err := NormalizeURL(w.href, w.base); err == nil && len(url) <= maxLinkChars {
		w.out.WriteString(" (" + url + ")")
	}
}

func (w *htmlWriter) newLine() { w.gap = min(max(w.gap+1, lineGap), paragraphGap) }

func (w *htmlWriter) put(s string) {
	if s == "" {
		return
	}
	if w.out.Len() > 0 {
		w.out.WriteString(gapSpellings[w.gap])
	}
	w.out.WriteString(w.marker + s)
	w.gap, w.marker = noGap, ""
}
