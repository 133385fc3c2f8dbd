package worker

import (
	"errors"
	"strings"

	"taidiff/port/py"
)

// decoder reads JSON without Python's limits, which are for the functions under test to apply.
var decoder = py.Decoder{NoLimits: true}

type request struct {
	line string
	id   string // as JSON text
	name string
	call Call
	// undecodable is set if an argument has a tag that is unknown or malformed.
	undecodable error
}

func parseRequest(line string) (*request, error) {
	if r := parseUsualRequest(line); r != nil {
		return r, nil
	}
	parsed, err := decoder.Loads(line)
	if err != nil {
		return nil, err
	}
	members, _ := parsed.(*py.Dict)
	id, _ := members.Get("id")
	fn, _ := members.Get("fn")
	args, _ := members.Get("args")
	kwargs, _ := members.Get("kwargs")
	name, isString := fn.(string)
	positional, isList := args.([]any)
	keywords, isDict := kwargs.(*py.Dict)
	if id == nil || !isString || args != nil && !isList || kwargs != nil && !isDict {
		return nil, errors.New(`want {"id": number, "fn": string, "args": array, "kwargs": object}`)
	}
	return newRequest(line, py.Dumps(id), name, positional, keywords), nil
}

// parseUsualRequest reads a call without keywords, as the runner spells it, by parsing only its arguments.
// It returns nil for any other line.
func parseUsualRequest(line string) *request {
	rest, opens := strings.CutPrefix(line, `{"id":`)
	rest, closes := strings.CutSuffix(rest, `,"kwargs":{}}`+"\n")
	id, rest, _ := strings.Cut(rest, ",")
	rest, named := strings.CutPrefix(rest, `"fn":"`)
	name, rest, _ := strings.Cut(rest, `"`)
	rest, hasArgs := strings.CutPrefix(rest, `,"args":`)
	isNumber := id != "" && id[0] != '0' && !strings.ContainsFunc(id, func(r rune) bool { return r < '0' || r > '9' })
	isPlain := !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '\\' })
	if !opens || !closes || !named || !hasArgs || !isNumber || !isPlain {
		return nil
	}
	args, err := decoder.Loads(rest)
	positional, isList := args.([]any)
	if err != nil || !isList {
		return nil
	}
	return newRequest(line, id, name, positional, nil)
}

func newRequest(line, id, name string, args []any, kwargs *py.Dict) *request {
	r := &request{line: line, id: id, name: name, call: Call{Args: args}}
	var u untagger
	u.list(args)
	if kwargs.Len() > 0 {
		switch keywords := u.value(kwargs).(type) {
		case *py.Dict:
			r.call.Kwargs = itemsOf(keywords)
		default:
			u.err = errors.New("the keyword arguments are no dict with str keys")
		}
	}
	r.undecodable = u.err
	return r
}
