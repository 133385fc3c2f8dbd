package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/worker"
)

// readyCoverage keeps the reference from running what the port cannot, since only compared cases may count.
func (r *run) readyCoverage(ctx context.Context) error {
	if r.Project.Reference.Module == "" {
		return errors.New("--cover needs a reference module that the built-in Python worker serves; set module under [reference]")
	}
	for _, su := range r.suites {
		sample := slices.Concat(su.fixed, su.saved)
		if su.function == nil {
			sample = []cases.Case{{Script: probe}}
		} else if su.generated > 0 {
			sample = []cases.Case{su.generate(r.Seed, 0)}
		}
		if r.Project.Complete || len(sample) == 0 || su.unfit != "" || slices.ContainsFunc(su.saved, r.mustBind) {
			continue
		}
		a, err := r.rig(0).one(ctx, su, sample[0], port, attempt{})
		if err != nil {
			return err
		}
		if a.unbound != "" {
			su.unfit = "in the port, " + a.unbound
		}
	}
	return nil
}

// coverage gathers what every process of the reference has reached.
func (r *run) coverage(ctx context.Context) (*report.Coverage, error) {
	total := &report.Coverage{Min: r.MinCover, Omitted: r.CoverOmit}
	for _, rig := range r.rigs {
		for key, w := range rig.workers {
			if key.side != ref {
				continue
			}
			w.Limit = max(w.Limit, exportLimit)
			reply, err := w.Call(ctx, worker.NewCall("$coverage"))
			if err != nil {
				return nil, err
			}
			var got struct {
				Files map[string]struct {
					Lines, Reached []int
					Functions      []report.Function
				}
			}
			if json.Unmarshal(wire.Encode(reply.Body.Get("ok")), &got) != nil || got.Files == nil {
				return nil, fmt.Errorf("the reference's worker gave no coverage: %s", wire.Encode(reply.Body))
			}
			for path, file := range got.Files {
				if matchesAny(r.CoverOmit, r.shownPath(path)) {
					continue
				}
				source, _ := os.ReadFile(path) // Without it the page shows only line numbers.
				slices.Sort(file.Reached)
				missed := slices.DeleteFunc(slices.Sorted(slices.Values(file.Lines)), func(line int) bool {
					_, reached := slices.BinarySearch(file.Reached, line)
					return reached
				})
				total.Add(report.File{Path: r.shownPath(path), Lines: len(file.Lines), Missed: missed, Functions: file.Functions, Source: string(source)})
			}
		}
	}
	var called []string
	for _, su := range r.suites {
		called = append(called, su.called...)
	}
	if !slices.ContainsFunc(r.suites, func(su *suite) bool { return su.function == nil }) {
		return total, nil
	}
	schemas, _, err := r.Schemas(ctx)
	for _, schema := range schemas {
		if name := compare.ToolName(schema); name != "" && !slices.Contains(called, name) {
			total.ToolsNeverCalled = append(total.ToolsNeverCalled, name)
		}
	}
	return total, err
}

// maxCalled bounds the names that are kept, as generated conversations also call tools that do not exist.
const maxCalled = 4096

// calledTools returns the tools that a script calls and that are not yet known. An optional reply may never be sent.
func calledTools(script *cases.Script, known []string) []string {
	var names []string
	for i := range script.Replies {
		for _, call := range script.Replies[i].Calls {
			if len(known) < maxCalled && !script.Replies[i].Optional && !slices.Contains(known, call.Name) && !slices.Contains(names, call.Name) {
				names = append(names, call.Name)
			}
		}
	}
	return names
}
