package gen

import (
	"taidiff/cases/wire"
)

// badUTF8 returns a few bytes that are not UTF-8, or that only nearly are.
func badUTF8(s *source) string {
	switch s.below(4) {
	case 0:
		whole := string(max(s.codePoint(), 0x80))
		return whole[:s.between(1, len(whole)-1)]
	case 1:
		return string([]byte{byte(s.between(0x80, 0xFF))})
	case 2:
		return string([]byte{byte(s.between(0xC0, 0xF7)), byte(s.between(0x7F, 0xC0)), byte(s.between(0x7F, 0xC0))})
	}
	return s.of("\xc0\x80", "\xc1\xbf", "\xe0\x80\x80", "\xe0\x9f\xbf", "\xed\xa0\x80",
		"\xed\xa0\xbd\xed\xb0\x8d", "\xed\xbf", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80",
		"\xf8\x88\x80\x80\x80", "\xff\xfe", "\xfe\xff", "\xef\xbb", "caf\xe9")
}

func nearlyUTF8Piece(s *source) string {
	if s.oneIn(5) {
		return badUTF8(s)
	}
	return textPiece(s)
}

func drawBytes(s *source) string {
	switch s.below(10) {
	case 0:
		return s.fill(s.textSize(), func(s *source) string { return string([]byte{byte(s.below(256))}) })
	case 1, 2:
		return s.maybe(8, "\ufeff") + drawText(s)
	case 3:
		return drawText(s) + badUTF8(s)
	}
	return s.fill(s.textSize(), nearlyUTF8Piece)
}

// bytesSpec gives bytes of a length within bounds.
type bytesSpec struct{ length bounds }

func (b bytesSpec) draw(s *source) wire.Value {
	raw, _ := s.mix(drawBytes(s))
	n := min(max(len(raw), b.length.min), b.length.max)
	if target, _, ok := s.targetLength(); ok && b.length.has(target) {
		n = target
	}
	raw += s.fillAtLeast(max(0, n-len(raw)), nearlyUTF8Piece)
	s.bytesLeft -= n
	return wire.Bytes([]byte(raw[:n]))
}

func (b bytesSpec) allows(v wire.Value) bool {
	raw, ok := rawBytes(v)
	return ok && b.length.has(len(raw))
}

// bytesOfSpec gives the text of inner as bytes.
type bytesOfSpec struct{ inner spec }

func (b bytesOfSpec) draw(s *source) wire.Value { return wire.Bytes([]byte(asText(b.inner.draw(s)))) }

func (b bytesOfSpec) allows(v wire.Value) bool {
	raw, ok := rawBytes(v)
	return ok && allowsText(b.inner, raw)
}

// givesBytes reports whether a spec's values are bytes.
func givesBytes(of spec) bool {
	switch of := of.(type) {
	case bytesSpec, bytesOfSpec:
		return true
	case pieceOfSpec:
		return of.bytes
	case editedCopySpec:
		return givesBytes(of.spec)
	}
	return false
}

// rawBytes undoes wire.Bytes.
func rawBytes(v wire.Value) (string, bool) {
	kind, inner := wire.Tag(v)
	text, ok := inner.(string)
	if kind != "bytes" || !ok {
		return "", false
	}
	raw := make([]byte, 0, len(text))
	for _, r := range text {
		if r > 0xFF {
			return "", false
		}
		raw = append(raw, byte(r))
	}
	return string(raw), true
}
