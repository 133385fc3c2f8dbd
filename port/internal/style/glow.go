package style

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"taidiff/port/internal/text"
)

// A longer block is shown as it is, since deep nesting makes parsing slow.
const maxMarkdownBytes = 32 << 10

// Glow renders Markdown for a terminal, a block at a time as the text arrives. The only escape sequences
// in what it gives are its own styles.
type Glow struct {
	block, line strings.Builder
	fence       string // the marks that opened a code block which is still open
	gap         bool   // the last line was blank, outside a code block
	started     bool   // a block has been given since the last flush
}

// Write gives the blocks that the piece completes: those before a blank line and a line that is not indented.
func (g *Glow) Write(piece string) string {
	var out strings.Builder
	for part := range strings.Lines(piece) {
		if g.gap && g.line.Len() == 0 && !strings.ContainsAny(part[:1], " \t\n") {
			out.WriteString(g.endBlock())
		}
		g.line.WriteString(part)
		if strings.HasSuffix(part, "\n") {
			g.endLine()
		}
	}
	return out.String()
}

// Flush gives the rest, and starts afresh.
func (g *Glow) Flush() string {
	g.endLine()
	rest := g.endBlock()
	*g = Glow{}
	return rest
}

func (g *Glow) endLine() {
	line := strings.TrimSpace(g.line.String())
	g.block.WriteString(g.line.String())
	g.line.Reset()
	marks := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
	switch {
	case g.fence == "" && len(marks) >= len("```") && !strings.Contains(line[len(marks):], "`"):
		g.fence = marks
	case g.fence != "" && line == marks && strings.HasPrefix(marks, g.fence):
		g.fence = ""
	}
	g.gap = line == "" && g.fence == ""
}

func (g *Glow) endBlock() string {
	rendered := renderMarkdown(g.block.String())
	g.block.Reset()
	g.gap = false
	if rendered == "" {
		return ""
	}
	if g.started {
		rendered = "\n" + rendered
	}
	g.started = true
	return rendered + "\n"
}

func renderMarkdown(markdown string) string {
	markdown = text.Printable(markdown)
	if strings.TrimSpace(markdown) == "" || len(markdown) > maxMarkdownBytes {
		return strings.TrimSpace(markdown)
	}
	page := markdownPage(markdown)
	return page.blocks(goldmark.DefaultParser().Parse(source.NewReader(page)), "\n\n")
}

// markdownPage is the source that the nodes of a tree point into.
type markdownPage []byte

func (p markdownPage) blocks(parent ast.Node, separator string) string {
	var parts []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		parts = append(parts, p.block(node))
	}
	return strings.Join(parts, separator)
}

func (p markdownPage) block(node ast.Node) string {
	lines := strings.TrimSuffix(string(node.Lines().Value(p)), "\n")
	switch node := node.(type) {
	case *ast.Heading:
		return p.inlines(node, bold+";"+underline)
	case *ast.Paragraph, *ast.TextBlock:
		return p.inlines(node, "")
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return paint(cyan, lines)
	case *ast.Blockquote:
		return indent(p.blocks(node, "\n\n"), "│ ", "│ ")
	case *ast.List:
		return p.list(node)
	case *ast.ThematicBreak:
		return paint(faint, "────────")
	case *ast.HTMLBlock:
		if node.HasClosure() {
			return strings.Trim(lines+"\n"+string(node.ClosureLine.Value(p)), "\n")
		}
	}
	return lines
}

func (p markdownPage) list(list *ast.List) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker, under := "• ", "  "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", list.Start+len(items))
			under = strings.Repeat(" ", len(marker))
		}
		items = append(items, indent(p.blocks(item, "\n"), marker, under))
	}
	return strings.Join(items, "\n")
}

func indent(s, first, others string) string { return first + strings.ReplaceAll(s, "\n", "\n"+others) }

func (p markdownPage) inlines(parent ast.Node, style string) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		out.WriteString(p.inline(node, style))
	}
	return out.String()
}

// inline leaves entities as they are written, so that none can become a control character.
func (p markdownPage) inline(node ast.Node, style string) string {
	switch node := node.(type) {
	case *ast.Text:
		value := node.Value(p)
		if !node.IsRaw() {
			value = util.UnescapePunctuations(value)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			return paint(style, string(value)) + "\n"
		}
		return paint(style, string(value))
	case *ast.Emphasis:
		if node.Level == 1 {
			return p.inlines(node, style+";"+italic)
		}
		return p.inlines(node, style+";"+bold)
	case *ast.Link:
		return p.inlines(node, style+";"+underline) + " (" + string(node.Destination) + ")"
	case *ast.Image:
		return p.inlines(node, style) + " (" + string(node.Destination) + ")"
	case *ast.AutoLink:
		return paint(style+";"+underline, string(node.Label(p)))
	case *ast.RawHTML:
		return paint(style, string(node.Segments.Value(p)))
	}
	return p.inlines(node, style+";"+cyan) // a code span
}
