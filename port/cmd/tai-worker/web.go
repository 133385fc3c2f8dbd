package main

import (
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/web"
	"taidiff/port/py"
)

func init() {
	tables = append(tables, serve.Table{
		"normalize_url": raising("BadURL", func(c *serve.Call) (any, error) {
			return text.NormalizeURL(c.Str("url"), serve.Or(c, "base", c.Str, ""))
		}),
		"url_origin": raising("BadURL", func(c *serve.Call) (any, error) { return text.URLOrigin(c.Str("url")) }),
		"search_url": raising("BadURL", func(c *serve.Call) (any, error) {
			return text.SearchURL(c.Str("endpoint"), c.Str("query"))
		}),
		"html_to_text": func(c *serve.Call) (any, error) {
			return text.HTMLToText(c.Str("source"), serve.Or(c, "base", c.Str, "")), nil
		},
		"page_text": raising("TaiError", func(c *serve.Call) (any, error) {
			return web.PageText(c.Bytes("body"), c.Str("content_type"), c.Str("url"))
		}),
		"format_search_results": raising("TaiError", func(c *serve.Call) (any, error) {
			return web.FormatSearchResults(c.Str("body"), c.Int("count"))
		}),
	})
}

// raising gives a function's errors the class that the reference raises.
func raising(class string, f serve.Func) serve.Func {
	return func(c *serve.Call) (any, error) {
		result, err := f(c)
		if err != nil {
			return nil, py.Errorf(class, "%v", err)
		}
		return result, nil
	}
}
