package gen

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	schemes = strings.Fields("http http http https https HTTP ftp file ws wss mailto data git+ssh svn+ssh x-y.z tel " +
		"sip 1a é a_b")
	hosts = strings.Fields("example.test example.test www.Example.TEST a.b.test. localhost 127.0.0.1 0x7f.1 " +
		"bücher.test xn--bcher-kva.test İ.test ex%41mple.test a℀b.test a／b.test a＃b.test a＠b.test a：1 a_b -")
	bracketed = strings.Fields("::1 ::1 :: 2001:DB8::1 1:2:3:4:5:6:7:8 1:2:3:4:5:6:7 1:2:3:4:5:6:7:: " +
		"::ffff:192.0.2.1 ::ffff:192.0.2.01 fe80::1%eth0 fe80::1%25Eth0 ::1% 1::2::3 12345::1 192.0.2.1 v1.x V1.x " +
		"vF.a:b v.x v1. example.test")
	ports = []string{
		"80", "443", "8080", "0", "", "65535", "65536", "080", "-1", "+80", "8_0", " 80", "x", "٨٠", "80:90",
	}
	urlMarks = []string{
		":", "/", "//", "?", "#", "@", "[", "]", "%", ";", "\\", " ", "\t", "\n", "\r", "&", "=", "..", "\x00",
	}
)

func drawURL(s *source) string {
	var b strings.Builder
	shape := s.below(10)
	hasScheme := shape < 7
	hasAuthority := shape > 0 && shape < 8
	if hasScheme {
		b.WriteString(pick(s, schemes) + ":")
	}
	if hasAuthority {
		b.WriteString("//" + drawAuthority(s))
	}
	for i := range s.below(5) {
		if i > 0 || hasAuthority || s.oneIn(3) {
			b.WriteByte('/')
		}
		special := s.of("..", "..", ".", "", "a;p=1", "a:b", "a.html")
		b.WriteString(s.of(drawWord(s), pick(s, vocabulary), percentPiece(s), special))
	}
	b.WriteString(s.maybe(5, "/"))
	if s.oneIn(2) {
		b.WriteByte('?')
		for i := range s.below(4) {
			if i > 0 {
				b.WriteString(s.of("&", "&", "&", ";", "&&"))
			}
			b.WriteString(s.of("q", "a", "utm_source", drawWord(s), ""))
			b.WriteString(s.of("=", "=", "=", ""))
			b.WriteString(s.fill(s.textSize()/16, percentPiece))
		}
	}
	if s.oneIn(4) {
		b.WriteString("#" + s.fill(s.below(8), percentPiece))
	}
	url := b.String()
	for s.oneIn(5) {
		url = s.damage(url, urlMarks)
	}
	if s.oneIn(10) {
		return s.maybe(3, "\x00", "\x1f") + s.padding() + url + s.padding()
	}
	return url
}

func drawAuthority(s *source) string {
	host := pick(s, hosts)
	switch s.below(12) {
	case 0, 1:
		host = "[" + pick(s, bracketed) + "]"
	case 2:
		host = s.of("[", "[", "", "x[") + pick(s, bracketed) + s.of("]", "", "]x", "]]")
	case 3:
		host = s.maybe(2, drawWord(s)+".test")
	}
	user := s.maybe(5, "user@", "user:pass@", ":@", "@", "a@b@", "u%40:p%3A@", "[u]@", "ü:ß@")
	if s.oneIn(3) {
		host += ":" + s.of(pick(s, ports), strconv.Itoa(s.below(70000)))
	}
	return user + host
}

func percentPiece(s *source) string {
	var raw string
	switch s.below(12) {
	case 0, 1:
		raw = oddPiece(s)
	case 2:
		raw = badUTF8(s)
	case 3:
		raw = s.of(pick(s, punctuation), " ", "A")
	case 4:
		return s.of("%", "%%", "%2", "%zz", "%2g", "%u00e9", "%2525", "%+1", "% 1", "%é", "%٤١", "+", "+")
	case 5:
		return oddPiece(s)
	default:
		return plainPiece(s)
	}
	format := s.of("%%%02X", "%%%02X", "%%%02x")
	var b []byte
	for i := range len(raw) {
		b = fmt.Appendf(b, format, raw[i])
	}
	return string(b)
}
