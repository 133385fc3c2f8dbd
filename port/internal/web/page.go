package web

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	metaBytes      = 1024
	charsetPattern = `(?i:char)[sS](?i:et) *= *["']?([\w.:-]+)` // (?i:s) would match U+017F too
)

var (
	textKinds   = regexp.MustCompile(`^(|text/.*|application/(.*\+)?(json|xml|javascript|yaml|toml))$`)
	charsetForm = regexp.MustCompile(charsetPattern)
	metaCharset = regexp.MustCompile(`<(?i:meta)[^>]*` + charsetPattern)
	orderMarks  = map[string]string{"\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"}
)

var decoders = map[string]func([]byte) string{
	"utf-8":        py.DecodeReplace,
	"utf8":         py.DecodeReplace,
	"utf-16le":     fromUTF16(binary.LittleEndian),
	"utf-16be":     fromUTF16(binary.BigEndian),
	"windows-1250": fromTable(charmap.Windows1250),
	"windows-1251": fromTable(charmap.Windows1251),
	"windows-1252": fromTable(charmap.Windows1252),
	"windows-1253": fromTable(charmap.Windows1253),
	"windows-1254": fromTable(charmap.Windows1254),
	"windows-1256": fromTable(charmap.Windows1256),
	"windows-1257": fromTable(charmap.Windows1257),
	"iso-8859-2":   fromISO(charmap.ISO8859_2),
	"iso-8859-5":   fromISO(charmap.ISO8859_5),
	"iso-8859-7":   fromISO(charmap.ISO8859_7),
	"iso-8859-9":   fromISO(charmap.ISO8859_9),
	"iso-8859-15":  fromISO(charmap.ISO8859_15),
	"koi8-r":       fromTable(charmap.KOI8R),
}

// PageText decodes a page, and makes HTML plain. It refuses what is not text.
func PageText(body []byte, contentType, url string) (string, error) {
	kind, _, _ := strings.Cut(contentType, ";")
	kind = py.Lower(py.Strip(kind))
	isHTML := kind == "text/html" || kind == "application/xhtml+xml"
	if !textKinds.MatchString(kind) {
		return "", fmt.Errorf("the page is %s, which is not text", py.Repr(kind))
	}
	body, charset := findCharset(body, contentType, isHTML)
	switch charset {
	case "ascii", "us-ascii", "latin1", "latin-1", "iso-8859-1": // as browsers do
		charset = "windows-1252"
	}
	decode, note := decoders[charset], ""
	if decode == nil {
		decode, note = py.DecodeReplace, fmt.Sprintf("[the charset %s is not supported; read as UTF-8]\n", py.Repr(charset))
	}
	if isHTML {
		return note + text.HTMLToText(decode(body), url), nil
	}
	return note + decode(body), nil
}

// findCharset gives the body without its byte order mark, and the name of its charset.
func findCharset(body []byte, contentType string, isHTML bool) ([]byte, string) {
	for mark, charset := range orderMarks {
		if rest, ok := bytes.CutPrefix(body, []byte(mark)); ok {
			return rest, charset
		}
	}
	found := charsetForm.FindStringSubmatch(contentType)
	if isHTML && found == nil {
		found = metaCharset.FindStringSubmatch(string(body[:min(len(body), metaBytes)]))
	}
	if found == nil {
		return body, "utf-8"
	}
	return body, strings.ToLower(found[1])
}

func decodeBytes(body []byte, decode func(byte) rune) string {
	var out strings.Builder
	for _, b := range body {
		out.WriteRune(decode(b))
	}
	return out.String()
}

func fromTable(table *charmap.Charmap) func([]byte) string {
	return func(body []byte) string { return decodeBytes(body, table.DecodeByte) }
}

// fromISO keeps the C1 controls, as Python does. Package charmap leaves them undefined.
func fromISO(table *charmap.Charmap) func([]byte) string {
	return func(body []byte) string {
		return decodeBytes(body, func(b byte) rune {
			if b < 0xa0 {
				return rune(b)
			}
			return table.DecodeByte(b)
		})
	}
}

func fromUTF16(order binary.ByteOrder) func([]byte) string {
	return func(body []byte) string {
		var units []uint16
		for ; len(body) >= 2; body = body[2:] {
			units = append(units, order.Uint16(body))
		}
		// Python takes an odd last byte and a high surrogate before it for one fault.
		if len(body) == 1 && (len(units) == 0 || units[len(units)-1]&0xfc00 != 0xd800) {
			units = append(units, '\ufffd')
		}
		return string(utf16.Decode(units))
	}
}
