// Package toolreg holds the tools that a repository declares in .adh/tools.json, and the log of their runs.
package toolreg

import (
	"fmt"
	"slices"
	"strings"

	"taidiff/port/py"
)

const registryFormat = 1

var findingKinds = []string{"oracle", "invariant", "device", "nfr", "contract"}

// KPI is a limit on a metric of a tool's runs. Direction is the bad side: above or below.
type KPI struct {
	Metric    string
	Threshold float64
	Direction string
}

// Tool is one declared check.
type Tool struct {
	ID, Run, Result, Verifies string
	RepairHint, IfAbsent      string // how to get it, and what to do without it
	KPIs                      []KPI
	// Adjudicates is nil for a tool that nobody classified, and empty for one that settles nothing.
	Adjudicates []string
}

type textField struct {
	name     string
	value    *string
	required bool
}

func (t *Tool) textFields() []textField {
	return []textField{
		{"id", &t.ID, true}, {"run", &t.Run, true}, {"result", &t.Result, false}, {"verifies", &t.Verifies, true},
		{"repair_hint", &t.RepairHint, false}, {"if_absent", &t.IfAbsent, false},
	}
}

// CanSettle reports whether the tool may decide a finding of this kind.
func (t *Tool) CanSettle(kind string) bool {
	return t.Adjudicates == nil || slices.Contains(t.Adjudicates, kind)
}

// Defect gives the first thing that is wrong with the tool by itself, or "".
func (t *Tool) Defect() string {
	for _, field := range t.textFields() {
		if field.required && *field.value == "" {
			return field.name + " is empty"
		}
	}
	for _, kind := range t.Adjudicates {
		if !slices.Contains(findingKinds, kind) {
			return fmt.Sprintf("adjudicates holds %s; the kinds are %s", py.Repr(kind), strings.Join(findingKinds, ", "))
		}
	}
	for _, kpi := range t.KPIs {
		if kpi.Metric == "" {
			return "a KPI has no metric"
		}
		if kpi.Direction != "above" && kpi.Direction != "below" {
			return fmt.Sprintf("the direction of KPI %s must be above or below", py.Repr(kpi.Metric))
		}
	}
	return ""
}

// JSON gives the tool as the file holds it.
func (t *Tool) JSON() *py.Dict {
	fields := py.NewDict()
	for _, field := range t.textFields() {
		if field.required || *field.value != "" {
			fields.Set(field.name, *field.value)
		}
	}
	var kpis []any
	for _, kpi := range t.KPIs {
		kpis = append(kpis, py.NewDict("metric", kpi.Metric, "threshold", kpi.Threshold, "direction", kpi.Direction))
	}
	if kpis != nil {
		fields.Set("kpis", kpis)
	}
	if t.Adjudicates != nil {
		fields.Set("adjudicates", t.Adjudicates)
	}
	return fields
}

// Registry is the declared tools, in the order of the file.
type Registry struct{ Tools []*Tool }

// FindByID gives the first tool with this id, or nil.
func (r Registry) FindByID(id string) *Tool {
	return r.find(func(t *Tool) bool { return t.ID == id })
}

// FindByVerifies gives the first tool with exactly these words, or nil.
func (r Registry) FindByVerifies(verifies string) *Tool {
	return r.find(func(t *Tool) bool { return t.Verifies == verifies })
}

func (r Registry) find(wanted func(*Tool) bool) *Tool {
	if i := slices.IndexFunc(r.Tools, wanted); i >= 0 {
		return r.Tools[i]
	}
	return nil
}

// Validate gives the first defect. A program that is not installed is none.
func (r Registry) Validate() error {
	seen := map[string]bool{}
	for i, tool := range r.Tools {
		defect := tool.Defect()
		if seen[tool.ID] {
			defect = "its id is taken"
		}
		if defect != "" {
			return fmt.Errorf("tools[%d] (%s): %s", i, py.Repr(tool.ID), defect)
		}
		seen[tool.ID] = true
	}
	return nil
}

// Dump gives the text of the registry's file.
func (r Registry) Dump() string {
	var tools []any
	for _, tool := range r.Tools {
		tools = append(tools, tool.JSON())
	}
	return spell(py.NewDict("format", registryFormat, "tools", tools))
}

// Parse checks the format and the types, and nothing more. Unknown keys are ignored.
func Parse(source string) (registry Registry, err error) {
	document, err := loadDocument(source)
	version, stated := required[*py.Dict](place{document, "the registry", &err}).Get("format")
	if stated && err == nil && py.Dumps(version) != py.Dumps(registryFormat) {
		return registry, fmt.Errorf("its format is %s, and this tai knows only %d", py.Dumps(version), registryFormat)
	}
	for _, item := range items[*py.Dict](place{document, "", &err}.member("tools")) {
		registry.Tools = append(registry.Tools, parseTool(item))
	}
	return registry, err
}

func parseTool(p place) *Tool {
	tool := &Tool{}
	for _, field := range tool.textFields() {
		*field.value = optional[string](p.member(field.name))
	}
	for _, kpi := range items[*py.Dict](p.member("kpis")) {
		tool.KPIs = append(tool.KPIs, KPI{
			optional[string](kpi.member("metric")),
			kpi.member("threshold").number(),
			optional[string](kpi.member("direction")),
		})
	}
	if kinds := p.member("adjudicates"); kinds.value != nil {
		tool.Adjudicates = []string{}
		for _, kind := range items[string](kinds) {
			tool.Adjudicates = append(tool.Adjudicates, required[string](kind))
		}
	}
	return tool
}
