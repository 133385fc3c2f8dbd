package serve

import (
	"errors"
	"strings"

	"taidiff/port/py"
)

type request struct {
	id   string // as JSON text
	name string
	call Call
}

func parseRequest(line string) (*request, error) {
	if r := usualRequest(line); r != nil {
		return r, nil
	}
	parsed, err := py.Decoder{NoLimits: true}.Loads(line)
	if err != nil {
		return nil, err
	}
	members, _ := parsed.(*py.Dict)
	id, _ := members.Get("id")
	fn, _ := members.Get("fn")
	args, _ := members.Get("args")
	kwargs, _ := members.Get("kwargs")
	name, isString := fn.(string)
	positional, isList := untag(args).([]any)
	keywords, isDict := untag(kwargs).(*py.Dict)
	if id == nil || !isString || args != nil && !isList || kwargs != nil && !isDict {
		return nil, errors.New(`want {"id": number, "fn": string, "args": array, "kwargs": object}`)
	}
	return &request{py.Dumps(tag(id)), name, Call{positional, keywords}}, nil
}

// usualRequest reads a call without keywords, as the runner spells it, by parsing only its arguments. For any
// other line it gives nil.
func usualRequest(line string) *request {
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
	args, err := py.Decoder{NoLimits: true}.Loads(rest)
	if _, isList := args.([]any); err != nil || !isList {
		return nil
	}
	return &request{id, name, Call{positional: untag(args).([]any)}}
}
