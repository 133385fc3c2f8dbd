package main

import (
	"strings"

	"taidiff/port/internal/serve"
	"taidiff/port/py"
	"taidiff/port/py/fnmatch"
	"taidiff/port/py/html"
	"taidiff/port/py/shlex"
	"taidiff/port/py/urlparse"
)

func toStr(c *serve.Call) (any, error) {
	return py.TryStr(c.Value("object"))
}

func repr(c *serve.Call) (any, error) {
	return py.TryRepr(c.Value("obj"))
}

func toFloat(c *serve.Call) (any, error) {
	return py.Float(c.Value("x"))
}

func htmlUnescape(c *serve.Call) (any, error) {
	return html.Unescape(c.Str("s"))
}

func fnmatchCase(c *serve.Call) (any, error) {
	return fnmatch.MatchCase(c.Str("name"), c.Str("pat")), nil
}

func jsonLoads(c *serve.Call) (any, error) {
	text := c.Str("s")
	return py.Decoder{AllowControl: !serve.Or(c, "strict", c.Bool, true)}.Loads(text)
}

func jsonDumps(c *serve.Call) (any, error) {
	value := c.Value("obj")
	return jsonOptions(c).Dumps(value)
}

func jsonOptions(c *serve.Call) py.Encoder {
	return py.Encoder{
		Unicode:   !serve.Or(c, "ensure_ascii", c.Bool, true),
		RefuseNaN: !serve.Or(c, "allow_nan", c.Bool, true),
		SortKeys:  serve.Or(c, "sort_keys", c.Bool, false),
		Indent: serve.Maybe(c, "indent", func(name string) string {
			if serve.Is[string](c, name) {
				return c.Str(name)
			}
			return strings.Repeat(" ", max(0, c.Int(name)))
		}),
		Separators: serve.Maybe(c, "separators", func(name string) [2]string {
			pair := c.Strs(name)
			if len(pair) != 2 {
				c.Refuse("argument %s: got %d items, want 2", name, len(pair))
			}
			return [2]string(pair)
		}),
	}
}

func jsonRoundtrip(c *serve.Call) (any, error) {
	value, err := py.Loads(c.Str("text"))
	encoder := jsonOptions(c)
	if err != nil {
		return nil, err
	}
	return encoder.Dumps(value)
}

func toInt(c *serve.Call) (any, error) {
	x := c.Value("x")
	if c.Has("base") {
		return py.IntBase(x, c.Int("base"))
	}
	return py.Int(x)
}

func round(c *serve.Call) (any, error) {
	return py.RoundValue(c.Value("number"), serve.Maybe(c, "ndigits", c.Int))
}

func htmlEscape(c *serve.Call) (any, error) {
	return html.Escape(c.Str("s"), serve.Or(c, "quote", c.Bool, true)), nil
}

func shlexSplit(c *serve.Call) (any, error) {
	text := c.Str("s")
	return shlex.Splitter{
		Comments: serve.Or(c, "comments", c.Bool, false),
		NotPOSIX: !serve.Or(c, "posix", c.Bool, true),
	}.Split(text)
}

func quoter(safe string, text func(s, safe string) (string, error), bytes func(data []byte, safe string) string) serve.Func {
	return func(c *serve.Call) (any, error) {
		if serve.Is[[]byte](c, "string") {
			return bytes(c.Bytes("string"), serve.Or(c, "safe", c.Str, safe)), nil
		}
		return text(c.Str("string"), serve.Or(c, "safe", c.Str, safe))
	}
}

func unquote(c *serve.Call) (any, error) {
	return urlparse.UnquoteWith(c.Str("string"), codec(c, py.Replace))
}

func urlencode(c *serve.Call) (any, error) {
	return urlparse.Encode(c.Dict("query"), serve.Or(c, "doseq", c.Bool, false), serve.Or(c, "safe", c.Str, ""))
}

func urlsplit(c *serve.Call) (any, error) {
	u, err := urlparse.SplitWith(c.Str("url"), serve.Or(c, "scheme", c.Str, ""), serve.Or(c, "allow_fragments", c.Bool, true))
	return []string{u.Scheme, u.Netloc, u.Path, u.Query, u.Fragment}, err
}

func urljoin(c *serve.Call) (any, error) {
	return urlparse.JoinWith(c.Str("base"), c.Str("url"), serve.Or(c, "allow_fragments", c.Bool, true))
}
