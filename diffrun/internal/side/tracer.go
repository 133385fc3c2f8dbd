package side

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/worker"
)

// Tracer is a process of the built-in Python worker that runs the reference with probes in it. It has a folder of its
// own and answers no compared case, so nothing that it does can change a verdict. It implements search.Tracer.
type Tracer struct{ side pythonSide }

// Tracer returns the tracer with this number, or nil if the built-in worker does not serve the reference.
// The process starts when it is first needed. It is not safe for concurrent use.
func (l *Launcher) Tracer(number int) *Tracer {
	for len(l.tracing) <= number {
		dir := filepath.Join(l.scratch, fmt.Sprintf("s%03d", len(l.tracing)))
		l.tracing = append(l.tracing, &Pair{launcher: l, dir: dir, sides: map[instanceKey]Side{}})
	}
	if side, ok := l.tracing[number].Side(compare.Ref).(pythonSide); ok {
		return &Tracer{side}
	}
	return nil
}

// Close ends the process. The next call starts a new one.
func (t *Tracer) Close() { t.side.Close() }

// Begin implements search.Tracer.
func (t *Tracer) Begin(ctx context.Context, target search.Target, seed uint64) error {
	var files wire.Array
	for path, content := range target.Files {
		files = append(files, wire.Array{path, content})
	}
	_, err := t.ask(ctx, "$begin", target.Name, Words(target.Methods), files, wire.Int(strconv.FormatUint(seed, 10)))
	return err
}

// Trace implements search.Tracer.
func (t *Tracer) Trace(ctx context.Context, inputs [][]byte) ([]search.Trace, error) {
	reply, err := t.ask(ctx, "$trace", asTexts(inputs))
	if err != nil {
		return nil, err
	}
	var traces []search.Trace
	for _, row := range rows(reply, 3) {
		features, errFeatures := unpack(row[1])
		counts, errCounts := unpack(row[2])
		if err := errors.Join(errFeatures, errCounts); err != nil {
			return nil, err
		}
		outcome, _ := row[0].(string)
		trace := search.Trace{Outcome: search.Outcome(outcome), Hits: make([]search.Hit, min(len(features)/8, len(counts)/4))}
		for i := range trace.Hits {
			trace.Hits[i].Feature = search.Feature(binary.NativeEndian.Uint64(features[8*i:]))
			trace.Hits[i].Count = binary.NativeEndian.Uint32(counts[4*i:])
		}
		traces = append(traces, trace)
	}
	return traces, nil
}

// Hints implements search.Tracer.
func (t *Tracer) Hints(ctx context.Context, indexes []int) ([]search.Advice, error) {
	var request wire.Array
	for _, index := range indexes {
		request = append(request, wire.IntOf(index))
	}
	reply, err := t.ask(ctx, "$hints", request)
	o, _ := reply.(wire.Object)
	var all []search.Advice
	for _, list := range array(o, "hints") {
		advice := search.Advice{ReadsJSON: o.Get("reads_json") == true}
		for _, row := range rows(list, 4) {
			token, _ := row[3].(string)
			hint := search.Hint{Goal: search.Feature(unsigned(row[0])), Seen: row[1], Wanted: row[2], Token: token}
			advice.Hints = append(advice.Hints, hint)
		}
		all = append(all, advice)
	}
	return all, err
}

// Statements implements search.Tracer.
func (t *Tracer) Statements(ctx context.Context) ([]search.Statement, error) {
	reply, err := t.ask(ctx, "$statements")
	var statements []search.Statement
	for _, row := range rows(reply, 3) {
		path, _ := row[1].(string)
		line := search.Line{Path: path, Number: int(unsigned(row[2]))}
		statements = append(statements, search.Statement{Feature: search.Feature(unsigned(row[0])), Line: line})
	}
	return statements, err
}

// Flip returns, for each input, the other replies that the reference gives with one flip in it.
func (t *Tracer) Flip(ctx context.Context, inputs [][]byte) ([][]search.Flipped, error) {
	reply, err := t.ask(ctx, "$flips", asTexts(inputs))
	lists, _ := reply.(wire.Array)
	all := make([][]search.Flipped, len(lists))
	for i, list := range lists {
		for _, row := range rows(list, 2) {
			line, _ := row[0].(string)
			parsed, err := worker.ParseReply([]byte(line), 0, nil)
			if err != nil {
				return nil, err
			}
			flipped := search.Flipped{Reply: parsed.Body}
			flips, _ := row[1].(wire.Array)
			for _, flip := range flips {
				flipped.Flips = append(flipped.Flips, search.Feature(unsigned(flip)))
			}
			all[i] = append(all[i], flipped)
		}
	}
	return all, err
}

func asTexts(inputs [][]byte) wire.Array {
	texts := make(wire.Array, len(inputs))
	for i, input := range inputs {
		texts[i] = string(input)
	}
	return texts
}

func (t *Tracer) ask(ctx context.Context, name string, args ...wire.Value) (wire.Value, error) {
	return t.side.ask(ctx, tracing, worker.NewCall(name, args...))
}

// rows returns the items of an array that are arrays of this length.
func rows(v wire.Value, length int) []wire.Array {
	items, _ := v.(wire.Array)
	var out []wire.Array
	for _, item := range items {
		if row, _ := item.(wire.Array); len(row) == length {
			out = append(out, row)
		}
	}
	return out
}

func unpack(v wire.Value) ([]byte, error) {
	text, _ := v.(string)
	return base64.StdEncoding.DecodeString(text)
}

// unsigned returns an integer of the reply, or 0.
func unsigned(v wire.Value) uint64 {
	text, _ := v.(wire.Int)
	n, _ := strconv.ParseUint(string(text), 10, 64)
	return n
}
