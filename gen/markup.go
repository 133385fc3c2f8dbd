package gen

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
)

// entityFile lists the names of HTML5's character references. The standard has frozen that list.
//
//go:generate sh -c "python3 -c 'import html.entities as e; print(*sorted(e.html5), sep=chr(10))' > entities.txt"
//go:embed entities.txt
var entityFile string

var (
	entities = strings.Fields(entityFile)
	// bareEntities are those that need no semicolon.
	bareEntities = slices.DeleteFunc(slices.Clone(entities), func(name string) bool {
		return strings.HasSuffix(name, ";")
	})
	hardEntities = strings.Fields("amp; lt; gt; quot; apos; nbsp; amp;lt; amp;amp; nGt; nLt; fjlig; NotEqualTilde; " +
		"bne; notit; notin notin; ampere; AMP Amp; Afr; CounterClockwiseContourIntegral; Tab; NewLine; ; # #; #x " +
		"#x; #X; #-1;")
	entityNumbers = []int{
		0, 9, 10, 11, 13, 38, 39, 60, 127, 0xD7FF, 0xD800, 0xDFFF, 0xE000, 0xFDCF, 0xFDD0, 0xFDEF, 0xFFFD, 0xFFFE,
		0xFFFF, 0x1FFFE, 0x1F600, 0x10FFFD, 0x10FFFF, 0x110000, 1<<31 - 1,
	}
	tagNames = strings.Fields("p div a b i span br hr li ul ol h1 h2 h3 pre code table tr td title head body html " +
		"script style textarea noscript img svg blockquote P DIV Script x-y")
	attributes = []string{
		` href="/a?b=1&amp;c=2"`, ` href='page.html#top'`, ` href=next`, ` class="a b"`, ` alt="a > b"`, ` title='"'`,
		` hidden`, ` a = "1"`, "\nid=x", ` x="`, ` =`, ` /`,
	}
	markupMarks = []string{
		"<", ">", "</", "/>", "<>", "< p>", "<!--", "-->", "<!-- note -->", "<!-->", "--!>", "<!DOCTYPE html>",
		"<![CDATA[", "]]>", "<?xml ?>", "<!", `"`, "'", "&", "&&", ";",
	}
)

func htmlPiece(s *source) string {
	switch s.below(16) {
	case 0, 1:
		return "&" + namedEntity(s)
	case 2, 3:
		return "&#" + numericEntity(s) + s.of(";", ";", "")
	case 4:
		return "<" + pick(s, tagNames) + s.maybe(2, attributes...) + ">"
	case 5:
		name := pick(s, tagNames)
		return s.maybe(2, "<"+name+">"+textPiece(s)) + "</" + name + ">"
	case 6:
		return pick(s, markupMarks)
	case 7, 8:
		return oddPiece(s)
	}
	return plainPiece(s)
}

func namedEntity(s *source) string {
	switch s.below(8) {
	case 0, 1:
		return pick(s, hardEntities)
	case 2:
		return pick(s, bareEntities) + s.maybe(2, "x;", "=", "1", "é;", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa;")
	case 3:
		name := pick(s, entities)
		return s.of(name[:len(name)-1], name[:len(name)-2]+";", swapCase(name))
	}
	return pick(s, entities)
}

func numericEntity(s *source) string {
	var n int64
	switch s.below(8) {
	case 0, 1:
		n = int64(s.below(0xA1))
	case 2:
		n = int64(s.between(0x80, 0x9F))
	case 3, 4:
		n = int64(pick(s, entityNumbers))
	case 5:
		n = 1<<s.between(31, 33) + int64(s.below(128)) // In 32 bits this wraps round to ASCII.
	case 6:
		if s.oneIn(500) {
			return s.chars(digits, s.between(4299, 4302))
		}
		decimal := s.chars(digits, s.between(1, 22))
		hex := "x" + s.chars(hexDigits, s.between(1, 18))
		return s.of(decimal, hex, "٦٥", "18446744073709551681")
	default:
		n = int64(s.codePoint())
	}
	zeros := s.maybe(8, "0", "0000000000")
	if s.oneIn(2) {
		return zeros + strconv.FormatInt(n, 10)
	}
	hex := "x" + zeros + strconv.FormatInt(n, 16)
	if s.oneIn(3) {
		return swapCase(hex)
	}
	return hex
}

func markdownPiece(s *source) string {
	word := drawWord(s)
	switch s.below(16) {
	case 0, 1:
		return "\n" + s.of("# ", "## ", "####### ", "#", "- ", "* ", "  - ", "1. ", "10) ",
			"> ", "- [ ] ", "    ", "---\n")
	case 2:
		fence := s.of("```", "```", "~~~", "````")
		body := s.of(word, "x = 1", `{"`+word+`": true}`)
		return "\n" + fence + s.maybe(2, "json", "python", "sh") + "\n" + body + "\n" + s.of(fence, fence, "") + "\n"
	case 3:
		mark := s.of("*", "**", "_", "__", "`", "``", "~~")
		return mark + word + s.of(mark, mark, "") + " "
	case 4:
		link := s.of("https://example.test/a_(b)", "#top", "a b.md", "")
		return s.maybe(4, "!") + "[" + word + "](" + link + s.of(")", ") ", "")
	case 5:
		return s.of("@", "#", " @", " #", "a@") + word + s.maybe(2, " ", ",", "-x", ".")
	case 6:
		return s.of("\n| a | b |\n|---|:-:|\n", "| "+word+" ", "|\n", "\\*", "  \n", "\n\n", "\r\n")
	case 7:
		return oddPiece(s)
	}
	return prosePiece(s)
}
