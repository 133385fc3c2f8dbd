package gen

import (
	"encoding/base64"
	"fmt"
	"strings"

	"taidiff/cases"
)

// serverURL returns the address of a page, which it adds to the script.
func serverURL(s *source) string {
	s.state.touch(touchesServer)
	switch pages := s.state.pages; {
	case s.state.aim == aimFailure:
		return "{url}/generated/missing"
	case s.state.aim != aimNothing:
		return "{url}" + addAimedPage(s)
	case len(pages) > 0 && s.oneIn(5):
		return "{url}" + pick(s, pages).Path
	case s.oneIn(12):
		return "{url}/generated/missing"
	}
	return "{url}" + addPage(s) + s.maybe(5, "?q=1", "?q=caf%C3%A9&x=a+b", "#top")
}

// addAimedPage adds a well-formed page to the script, and returns its path.
func addAimedPage(s *source) string {
	page := cases.Page{Path: fmt.Sprint("/generated/", len(s.state.pages)), Body: drawDocument(s)}
	if s.state.aim == aimLong {
		page.Body = "<html><body><p>" + wideText(s, "", s.state.beyondLimits()) + "</p></body></html>\n"
	}
	s.state.pages = append(s.state.pages, page)
	return page.Path
}

// addPage adds a page to the script, and returns its path.
func addPage(s *source) string {
	at := len(s.state.pages)
	page := cases.Page{Path: fmt.Sprintf("/generated/%d%s", at, s.maybe(2, ".html", "/"))}
	s.state.pages = append(s.state.pages, page)
	contentType := "text/html; charset=utf-8"
	switch s.below(12) {
	case 0:
		page.Body = htmlText.within(s, unbounded)
	case 1:
		page.Status = pick(s, []int{400, 401, 403, 404, 410, 500, 503})
		page.Body = s.fill(s.below(40), prosePiece)
	case 2, 3:
		page.Status = pick(s, []int{301, 302, 303, 307, 308})
		page.Redirect = page.Path
		if !s.oneIn(8) {
			page.Redirect = s.maybe(2, "{url}") + addPage(s)
		}
	case 4:
		contentType = s.of("text/plain", "text/plain; charset=UTF-8", "text/markdown")
		page.Body = plainText.within(s, unbounded)
	case 5:
		contentType = "application/json"
		page.Body = s.text(drawJSONText)
	case 6:
		charset := s.of("charset=iso-8859-1", `Charset="windows-1252"`, "charset=ascii")
		contentType = s.of("text/html", "text/plain") + "; " + charset
		body := "caf\xe9 \x93" + s.fill(s.below(60), plainPiece) + "\x94"
		page.BodyBase64 = base64.StdEncoding.EncodeToString([]byte(body))
	case 7:
		contentType = s.of("text/html", "text/plain; charset=utf-8", "text/plain; charset=unheard-of",
			"application/octet-stream")
		page.BodyBase64 = base64.StdEncoding.EncodeToString([]byte(drawBytes(s)))
	default:
		page.Body = drawDocument(s)
	}
	page.Headers = map[string]string{"Content-Type": contentType}
	s.state.pages[at] = page
	return page.Path
}

// drawDocument returns a well-formed page whose links stay on its own server.
func drawDocument(s *source) string {
	words := func() string {
		prose := strings.TrimSpace(s.fill(s.between(1, 60), prosePiece))
		return prose + s.maybe(3, " &"+pick(s, entities), " &#8212; ", "<br>")
	}
	body := s.fill(pick(s, []int{100, 300, 300, 1000, 30_000}), func(s *source) string {
		tag := s.of("p", "p", "h1", "h2", "div", "li", "pre", "b", "td", "script", "style", "a")
		link := ""
		if tag == "a" {
			link = ` href="` + s.of("/generated/0", "next?a=1&amp;b=2", "#top") + `"`
		}
		return "<" + tag + link + ">" + words() + "</" + tag + ">" + s.maybe(2, "\n", "\r\n  ", "<!-- note -->")
	})
	return "<!DOCTYPE html>\n<html><head><title>" + words() + "</title></head>\n<body>" + body + "</body></html>\n"
}
