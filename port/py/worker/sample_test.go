package worker_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"time"

	"taidiff/port/py"
	"taidiff/port/py/worker"
)

// sample is the worker that testdata/exchanges.txt talks to.
var sample = worker.Worker{
	Versions: map[string]string{"sqlite": "3.0"},
	Functions: map[string]worker.Function{
		"echo":    func(c *worker.Call) (any, error) { return worker.Arg[any](c, 0, "v"), nil },
		"repr":    worker.Bind(py.Repr, "obj"),
		"loads":   worker.Bind(py.Loads, "s"),
		"upper":   worker.Bind(strings.ToUpper, "s"),
		"cut":     worker.Bind(strings.Cut, "s", "sep"),
		"nothing": worker.Bind(func() *py.Error { return nil }),
		"repeat": func(c *worker.Call) (any, error) {
			return strings.Repeat(worker.Arg[string](c, 0, "s"), worker.Opt(c, 1, "count", 2)), nil
		},
		"raise":    func(*worker.Call) (any, error) { return nil, fmt.Errorf("in f: %w", py.Errorf("KeyError", "'a'")) },
		"fail":     func(*worker.Call) (any, error) { return nil, io.EOF },
		"unported": func(*worker.Call) (any, error) { return nil, worker.ErrUnbound },
		"panic":    func(*worker.Call) (any, error) { panic("planted") },
		"noisy":    worker.Bind(noisy),
		"result":   worker.Bind(func(name string) any { return results[name] }, "name"),

		"int8":    echoAs[int8](),
		"float":   echoAs[float64](),
		"strings": echoAs[[]string](),
		"pair":    echoAs[*[2]role](),
		"map":     echoAs[map[int][]bool](),
		"set":     echoAs[map[string]struct{}](),
		"message": echoAs[message](),
		"time":    echoAs[time.Time](),
		"delay":   echoAs[*time.Duration](),
		"Stack":   newStack,
		"lookup":  worker.Bind(func(d worker.Dict) any { return d.Get(2) }, "d"),

		"square":  worker.Bind(func(n *big.Int, d *py.Dict) { d.Set("n", n.Mul(n, n)) }, "n", "d"),
		"clobber": worker.Bind(func(items []any) { items[0] = items }, "items"),
		"extend": func(c *worker.Call) (any, error) {
			c.Changed(0, "items", append(worker.Arg[[]string](c, 0, "items"), worker.Arg[[]string](c, 1, "more")...))
			return nil, nil
		},
	},
}

func echoAs[T any]() worker.Function { return worker.Bind(func(v T) T { return v }, "v") }

func newStack(c *worker.Call) (any, error) {
	items := worker.Arg[[]string](c, 0, "items")
	if len(items) > 2 {
		return nil, py.Errorf("ValueError", "too many")
	}
	return worker.Methods{
		"push": worker.Bind(func(item string) any {
			items = append(items, item)
			return worker.Self
		}, "item"),
		"top": worker.Bind(func() (any, error) {
			if len(items) == 0 {
				return nil, py.Errorf("IndexError", "empty")
			}
			return py.NewDict("item", items[len(items)-1]), nil
		}),
		"fill": worker.Bind(func(into *py.Dict) { into.Set("size", len(items)) }, "into"),
	}, nil
}

func noisy() (string, error) {
	fmt.Println("from the worker")
	script := `cat; echo from the child; for n in 3 4 5 6 7 8 9; do (echo leak >&$n) 2>/dev/null; done; true`
	child := exec.Command("sh", "-c", script)
	child.Stdin = os.Stdin
	child.Stdout = os.Stdout
	return "quiet", child.Run()
}

type role string

type Header struct {
	ID   int    `json:"id,string"`
	Role string `json:"role"` // The field of message hides it.
}

type message struct {
	*Header
	Role    role        `json:"role"`
	Content *string     `json:"content"`
	Calls   []string    `json:"calls,omitempty"`
	Sent    time.Time   `json:"sent,omitzero"`
	From    *netip.Addr `json:"from,omitempty"`
	Secret  string      `json:"-"`
}

type level int

func (l *level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "level %d", *l), nil }

type (
	left  struct{ Both, Named int }
	right struct {
		Both  int
		Other int `json:"Named"`
	}
	levels struct{ Top level }
	node   struct{ Next *node }
)

// structs holds values for which encoding/json is the authority.
var structs = []any{
	message{Secret: "s", Calls: []string{}},
	&message{Header: &Header{7, "hidden"}, Role: "user", Content: new(""), Calls: []string{"a"}},
	message{From: new(netip.MustParseAddr("::1"))},
	struct {
		left
		right
	}{left{1, 2}, right{3, 4}},
	struct {
		Header `json:"header"`
		Raw    json.RawMessage
		Number json.Number
		Dash   bool `json:"-,"` //nolint:staticcheck // This is how encoding/json spells the name "-".
	}{Raw: json.RawMessage(`{"b": 1.5, "a": null}`), Number: "12"},
	levels{1},
	&levels{1},
	[]struct{ Inner levels }{{levels{2}}},
	map[netip.Addr]role{netip.MustParseAddr("::2"): "b", netip.MustParseAddr("::1"): "a"},
	struct{}{},
}

var results = map[string]any{
	"numbers":    []any{1.0, uint8(1), int64(-1), float32(0.5), *big.NewInt(2), (*big.Int)(nil), new(3)},
	"empty":      []any{[]int(nil), map[string]int(nil), (*py.Dict)(nil), (*message)(nil), []byte(nil), [1]byte{1}},
	"maps":       []any{map[string]int{"b": 1, "a": 2, "B": 3}, map[int]int{10: 1, 9: 2, -1: 3}},
	"undecoded":  "a\xff",
	"channel":    []any{"first", make(chan int)},
	"unexported": io.EOF,
	"cycle":      cycle(),
}

func cycle() *node {
	n := &node{}
	n.Next = n
	return n
}
