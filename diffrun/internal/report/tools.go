package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/model"
	"taidiff/diffrun/internal/printable"
)

// maxPrintedTools is the most rows with nothing wrong that the terminal shows.
const maxPrintedTools = 20

// Tool is one row of the table by tool.
type Tool struct {
	Name string `json:"name"`
	// Ref and Port say whether that side offered the tool to the model.
	Ref  bool `json:"ref"`
	Port bool `json:"port"`
	// Calls counts the calls that a side answered, and Match those that both answered alike.
	Calls int `json:"calls"`
	Match int `json:"match"`
}

// OfferedBy names the sides that offered the tool.
func (t Tool) OfferedBy() string {
	switch {
	case t.Ref && t.Port:
		return "both"
	case t.Ref:
		return "ref only"
	}
	return "port only"
}

// Differs reports whether a side lacks the tool, or answered a call in another way.
func (t Tool) Differs() bool { return t.Ref != t.Port || t.Match < t.Calls }

// toolTable holds rows by name.
type toolTable map[string]Tool

func (table toolTable) add(t Tool) {
	sum := table[t.Name]
	table[t.Name] = Tool{
		Name: t.Name, Ref: sum.Ref || t.Ref, Port: sum.Port || t.Port, Calls: sum.Calls + t.Calls, Match: sum.Match + t.Match,
	}
}

// addTools adds rows to the report's table, which is in the order of the names.
func (r *Report) addTools(rows []Tool) {
	table := toolTable{}
	for _, t := range slices.Concat(r.Tools, rows) {
		table.add(t)
	}
	r.Tools = slices.SortedFunc(maps.Values(table), func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
}

// callKey identifies a call in a conversation. Some APIs give calls no ids, so like calls are numbered.
type callKey struct {
	lane, name, id string
	number         int
}

// toolUse is what one side's conversation shows of its tools.
type toolUse struct {
	offered map[string]bool
	results map[callKey]string // as they were first sent
}

// toolsOf returns the rows of one compared conversation. It leaves out calls of tools that neither side offered.
func toolsOf(trial *gate.Trial) []Tool {
	if trial.Script == nil || trial.NotRun != "" {
		return nil
	}
	refValue, portValue := trial.Answers.Ref.Value, trial.Answers.Port.Value
	ref := readToolUse(refValue)
	port := ref
	if !wire.Equal(refValue, portValue) {
		port = readToolUse(portValue)
	}
	// Bytes that differ are still a match if the project's mode or masks say so.
	requestsMatch := !slices.ContainsFunc(trial.All, func(d compare.Diff) bool {
		return d.Channel == cases.Requests || d.Channel.Failure()
	})
	table := toolTable{}
	for name := range ref.offered {
		table.add(Tool{Name: name, Ref: true})
	}
	for name := range port.offered {
		table.add(Tool{Name: name, Port: true})
	}
	calls := maps.Clone(ref.results)
	maps.Copy(calls, port.results)
	for call := range calls {
		if _, offered := table[call.name]; !offered {
			continue
		}
		row := Tool{Name: call.name, Calls: 1}
		refResult, inRef := ref.results[call]
		portResult, inPort := port.results[call]
		if inRef && inPort && (requestsMatch || refResult == portResult) {
			row.Match = 1
		}
		table.add(row)
	}
	return slices.Collect(maps.Values(table))
}

func readToolUse(channels wire.Object) toolUse {
	use := toolUse{offered: map[string]bool{}, results: map[callKey]string{}}
	offer := func(schemas wire.Array) {
		for _, schema := range schemas {
			if name := compare.ToolName(schema); name != "" {
				use.offered[name] = true
			}
		}
	}
	reported, _ := channels.Get(string(cases.Schemas)).(string)
	if schemas, err := wire.Parse([]byte(reported)); err == nil {
		offer(model.ToolSchemas(schemas))
	}
	requests, _ := channels.Get(string(cases.Requests)).(wire.Array)
	for _, item := range requests {
		request, _ := item.(wire.Object)
		lane, _ := request.Get("lane").(string)
		path, _ := request.Get("path").(string)
		body, _ := request.Get("body").(string)
		schemas, calls := model.ToolsIn(path, []byte(body))
		offer(schemas)
		counts := map[callKey]int{}
		for _, call := range calls {
			key := callKey{lane: lane, name: call.Name, id: call.ID}
			counts[key]++
			key.number = counts[key]
			if _, known := use.results[key]; !known {
				use.results[key] = call.Result
			}
		}
	}
	return use
}

// toolText returns the table as plain text, or "" if it has no row. With brief, it leaves out the tools that both
// sides have and no case called, and in a long table all those that show no difference.
func (r *Report) toolText(brief bool) string {
	rows := slices.Clone(r.Tools)
	hidden := 0
	if brief {
		rows = slices.DeleteFunc(rows, func(t Tool) bool { return t.Calls == 0 && !t.Differs() })
	}
	if all := len(rows); brief && all > maxPrintedTools {
		rows = slices.DeleteFunc(rows, func(t Tool) bool { return !t.Differs() })
		hidden = all - len(rows)
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(rows) > 0 {
		fmt.Fprintln(table, "tool\toffered by\tcalls\tresults that match")
	}
	for _, t := range rows {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", printable.Line(t.Name), t.OfferedBy(), t.Calls, t.Match)
	}
	table.Flush()
	if hidden > 0 {
		fmt.Fprintf(&out, "%s matched in every call; report.html has the whole table\n", plural(hidden, "tool"))
	}
	return out.String()
}
