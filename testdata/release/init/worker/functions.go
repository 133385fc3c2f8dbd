package main

// To port a function, replace its "return nil, ErrUnbound". Read its arguments with Arg and Opt (call.go), and return
// a result (encode.go lists the types) or an error from Raise. To call a module of your own, add a require and a
// replace line for it to go.mod.

// functions maps each name in the project file to its Go code.
var functions = map[string]Function{
	"clip":     portClip,
	"describe": portDescribe,
	"later":    portLater,
}

// clip(text: str, limit: int = 3) -> str
func portClip(c *Call) (any, error) {
	text := Arg[string](c, 0, "text")
	limit := Opt[int](c, 1, "limit", 3)
	if limit < 0 {
		return nil, Raise("ValueError", "negative limit")
	}
	for offset := range text {
		if limit == 0 {
			return text[:offset], nil
		}
		limit--
	}
	return text, nil
}

// describe(data: bytes, ratio: float) -> dict
func portDescribe(c *Call) (any, error) {
	data := Arg[[]byte](c, 0, "data")
	ratio := Arg[float64](c, 1, "ratio")
	return Dict{{"size", len(data)}, {"data", data}, {"ratio", ratio}, {"rest", []any{nil, true}}}, nil
}

// later(text: str) -> str
func portLater(c *Call) (any, error) {
	// text := Arg[string](c, 0, "text")
	return nil, ErrUnbound
}
