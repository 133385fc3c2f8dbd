package main

import (
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/web"
)

func normalizeURL(c *serve.Call) (any, error) {
	return text.NormalizeURL(c.Str("url"), serve.Or(c, "base", c.Str, ""))
}

func urlOrigin(c *serve.Call) (any, error) {
	return text.URLOrigin(c.Str("url"))
}

func searchURL(c *serve.Call) (any, error) {
	return text.SearchURL(c.Str("endpoint"), c.Str("query"))
}

func htmlToText(c *serve.Call) (any, error) {
	return text.HTMLToText(c.Str("source"), serve.Or(c, "base", c.Str, "")), nil
}

func pageText(c *serve.Call) (any, error) {
	return web.PageText(c.Bytes("body"), c.Str("content_type"), c.Str("url"))
}

func formatSearchResults(c *serve.Call) (any, error) {
	return web.FormatSearchResults(c.Str("body"), c.Int("count"))
}
