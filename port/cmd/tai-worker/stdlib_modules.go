package main

import (
	"strings"
	"time"

	"taidiff/port/py"
	"taidiff/port/py/datetime"
	"taidiff/port/py/difflib"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/textwrap"
	"taidiff/port/py/worker"
)

func wrapping[T any](wrap func(w textwrap.Wrapper, text string, width int) (T, error)) worker.Function {
	return func(c *worker.Call) (any, error) {
		isOff := func(name string) bool { return !worker.Opt(c, worker.Keyword, name, true) }
		if worker.Opt(c, worker.Keyword, "fix_sentence_endings", false) {
			c.Refuse("package textwrap has no fix_sentence_endings")
		}
		wrapper := textwrap.Wrapper{
			InitialIndent:    worker.Opt(c, worker.Keyword, "initial_indent", ""),
			SubsequentIndent: worker.Opt(c, worker.Keyword, "subsequent_indent", ""),
			KeepTabs:         isOff("expand_tabs"),
			TabSize:          worker.Opt[*int](c, worker.Keyword, "tabsize", nil),
			KeepWhitespace:   isOff("replace_whitespace"),
			KeepEdgeSpace:    isOff("drop_whitespace"),
			KeepLongWords:    isOff("break_long_words"),
			KeepHyphenated:   isOff("break_on_hyphens"),
			MaxLines:         worker.Opt[*int](c, worker.Keyword, "max_lines", nil),
			Placeholder:      worker.Opt[*string](c, worker.Keyword, "placeholder", nil),
		}
		return wrap(wrapper, worker.Arg[string](c, 0, "text"), worker.Opt(c, 1, "width", 70))
	}
}

func unifiedDiff(c *worker.Call) (any, error) {
	options := difflib.Unified{
		FromFile:     worker.Opt(c, 2, "fromfile", ""),
		ToFile:       worker.Opt(c, 3, "tofile", ""),
		FromFileDate: worker.Opt(c, 4, "fromfiledate", ""),
		ToFileDate:   worker.Opt(c, 5, "tofiledate", ""),
		Context:      worker.Opt[*int](c, 6, "n", nil),
		LineTerm:     worker.Opt[*string](c, 7, "lineterm", nil),
	}
	return options.Diff(worker.Arg[[]string](c, 0, "a"), worker.Arg[[]string](c, 1, "b")), nil
}

func closeMatches(c *worker.Call) (any, error) {
	word, possibilities := worker.Arg[string](c, 0, "word"), worker.Arg[[]string](c, 1, "possibilities")
	return difflib.CloseMatches(word, possibilities, worker.Opt(c, 2, "n", 3), worker.Opt(c, 3, "cutoff", 0.6))
}

func joinPath(c *worker.Call) (any, error) {
	return posixpath.Join(worker.Arg[string](c, 0, "a"), positional[string](c, 1)...), nil
}

// moment is what a clock reads, as seconds and microseconds since 1970, and its offset from UTC unless it is naive.
type moment [3]*int

func (m moment) value() time.Time {
	offset, zone := 0, worker.Naive
	if m[2] != nil {
		offset, zone = *m[2], time.FixedZone("", *m[2])
	}
	return time.Unix(int64(*m[0]-offset), int64(*m[1])*1000).In(zone)
}

func shownTime(t time.Time, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	zoneName, err := datetime.Strftime(t, "%Z")
	return []string{datetime.ISOFormat(t), zoneName}, err
}

func isoFormat(c *worker.Call) (any, error) {
	t := worker.Arg[moment](c, 0, "moment").value()
	chosen, err := datetime.ISOFormatWith(t, character(c, 1, "sep", "T"), worker.Arg[string](c, 2, "timespec"))
	if err != nil {
		return nil, err
	}
	return []string{datetime.Str(t), datetime.ISOFormat(t), chosen}, nil
}

func strftime(m moment, format string) (string, error) { return datetime.Strftime(m.value(), format) }

// strptime takes the format in the keys of pieces, and the text in their values.
func strptime(pieces *py.Dict) ([]string, error) {
	var text strings.Builder
	for _, piece := range pieces.All() {
		text.WriteString(py.Str(piece))
	}
	return shownTime(datetime.Strptime(text.String(), strings.Join(pieces.Keys(), "")))
}

func fromISOFormat(text string) ([]string, error) { return shownTime(datetime.FromISOFormat(text)) }

func dateFromISOFormat(text string) (string, error) {
	t, err := datetime.DateFromISOFormat(text)
	return t.Format(time.DateOnly), err
}

func fromTimestamp(seconds float64, offset int) ([]string, error) {
	return shownTime(datetime.FromTimestamp(seconds, time.FixedZone("", offset)))
}
