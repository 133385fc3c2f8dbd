package main

import (
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/html"
	"taidiff/port/py/shlex"
	"taidiff/port/py/urlparse"
	"taidiff/port/py/worker"
)

func jsonLoads(c *worker.Call) (any, error) {
	decoder := py.Decoder{AllowControl: !worker.Opt(c, worker.Keyword, "strict", true)}
	return decoder.Loads(worker.Arg[string](c, 0, "s"))
}

func jsonDumps(c *worker.Call) (any, error) {
	return jsonOptions(c).Dumps(worker.Arg[any](c, 0, "obj"))
}

func jsonOptions(c *worker.Call) py.Encoder {
	encoder := py.Encoder{
		Unicode:    !worker.Opt(c, worker.Keyword, "ensure_ascii", true),
		RefuseNaN:  !worker.Opt(c, worker.Keyword, "allow_nan", true),
		SortKeys:   worker.Opt(c, worker.Keyword, "sort_keys", false),
		Separators: worker.Opt[*[2]string](c, worker.Keyword, "separators", nil),
	}
	switch indent := worker.Opt[any](c, worker.Keyword, "indent", nil).(type) {
	case nil:
	case string:
		encoder.Indent = &indent
	default:
		spaces := worker.Arg[int](c, worker.Keyword, "indent")
		encoder.Indent = new(strings.Repeat(" ", max(0, spaces)))
	}
	return encoder
}

func jsonRoundtrip(c *worker.Call) (any, error) {
	value, err := py.Loads(worker.Arg[string](c, 0, "text"))
	if err != nil {
		return nil, err
	}
	return jsonOptions(c).Dumps(value)
}

func toInt(c *worker.Call) (any, error) {
	x := worker.Arg[any](c, 0, "x")
	if base := worker.Opt[*int](c, 1, "base", nil); base != nil {
		return py.IntBase(x, *base)
	}
	return py.Int(x)
}

func round(c *worker.Call) (any, error) {
	return py.RoundValue(worker.Arg[any](c, 0, "number"), worker.Opt[*int](c, 1, "ndigits", nil))
}

func htmlEscape(c *worker.Call) (any, error) {
	return html.Escape(worker.Arg[string](c, 0, "s"), worker.Opt(c, 1, "quote", true)), nil
}

func shlexSplit(c *worker.Call) (any, error) {
	splitter := shlex.Splitter{
		Comments: worker.Opt(c, 1, "comments", false),
		NotPOSIX: !worker.Opt(c, 2, "posix", true),
	}
	return splitter.Split(worker.Arg[string](c, 0, "s"))
}

// quoter serves a function of urllib.parse that takes a str or bytes.
func quoter(
	defaultSafe string,
	quoteText func(s, safe string) (string, error),
	quoteBytes func(data []byte, safe string) string,
) worker.Function {
	return func(c *worker.Call) (any, error) {
		safe := worker.Opt(c, 1, "safe", defaultSafe)
		if data, isBytes := worker.Arg[any](c, 0, "string").([]byte); isBytes {
			return quoteBytes(data, safe), nil
		}
		return quoteText(worker.Arg[string](c, 0, "string"), safe)
	}
}

func unquote(c *worker.Call) (any, error) {
	return urlparse.UnquoteWith(worker.Arg[string](c, 0, "string"), errorHandler(c, py.Replace))
}

func urlencode(c *worker.Call) (any, error) {
	query := worker.Arg[*py.Dict](c, 0, "query")
	return urlparse.Encode(query, worker.Opt(c, 1, "doseq", false), worker.Opt(c, 2, "safe", ""))
}

func urlsplit(c *worker.Call) (any, error) {
	url := worker.Arg[string](c, 0, "url")
	parts, err := urlparse.SplitWith(url, worker.Opt(c, 1, "scheme", ""), worker.Opt(c, 2, "allow_fragments", true))
	if err != nil {
		return nil, err
	}
	return []string{parts.Scheme, parts.Netloc, parts.Path, parts.Query, parts.Fragment}, nil
}

func urljoin(c *worker.Call) (any, error) {
	base := worker.Arg[string](c, 0, "base")
	url := worker.Arg[string](c, 1, "url")
	return urlparse.JoinWith(base, url, worker.Opt(c, 2, "allow_fragments", true))
}
