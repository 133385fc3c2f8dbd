package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/toolreg"
	"taidiff/port/internal/tools"
	"taidiff/port/py"
)

const (
	toolUsage    = "usage: tai tool list [--json] | run ID [--jsonl] | doctor | init | kpi"
	exitRegistry = 10
)

var toolReports = map[string]func(repo string) ([]string, error){
	"list": listTools, "doctor": examineTools, "init": initTools, "kpi": reportKPIs,
}

func toolCommand(h *host.Host, out *output) *cobra.Command {
	return &cobra.Command{
		Use:                "tool list|run ID|doctor|init|kpi",
		Short:              "list, run and check the tools in .adh/tools.json",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			words := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return word == "--yes" || word == "-y" })
			h.Approval.ApproveAll = len(words) < len(args)
			if code := ToolCommand(cmd.Context(), h, words, out.writeStream); code != 0 {
				return exitError{code, ""}
			}
			return nil
		},
	}
}

func (o *output) writeStream(stream, piece string) {
	if stream == "stdout" {
		o.print(piece)
	} else {
		o.tell(piece)
	}
}

// ToolCommand runs the words after "tai tool", and gives the exit code. write gets the name of a stream and a piece
// of text for it, from one goroutine for each stream.
func ToolCommand(ctx context.Context, h *host.Host, words []string, write func(stream, piece string)) int {
	var (
		code int
		err  error
	)
	switch {
	case len(words) == 2 && words[0] == "run":
		code, err = runToolLive(ctx, h, words[1], write)
	case len(words) == 3 && words[0] == "run" && words[2] == "--jsonl":
		code, err = runToolForProgram(ctx, h, words[1], write)
	case len(words) == 3 && words[0] == "run" && words[1] == "--jsonl":
		code, err = runToolForProgram(ctx, h, words[2], write)
	case slices.Equal(words, []string{"list", "--json"}):
		var registry toolreg.Registry
		if registry, err = toolreg.LoadRepo(h.Workspace); err == nil {
			write("stdout", registry.Dump())
		}
	case len(words) == 1 && toolReports[words[0]] != nil:
		var lines []string
		lines, err = toolReports[words[0]](h.Workspace)
		if err == nil && len(lines) > 0 {
			write("stdout", text.Printable(strings.Join(lines, "\n"))+"\n")
		}
	case len(words) == 1 && (words[0] == "--help" || words[0] == "-h"):
		write("stdout", toolUsage+"\n")
	default:
		h.UI.Note("tai: " + toolUsage)
		return exitUsage
	}
	if err != nil {
		h.UI.Note("tai: " + err.Error())
		return exitRegistry
	}
	return code
}

func listTools(repo string) (lines []string, err error) {
	registry, err := toolreg.LoadRepo(repo)
	for _, tool := range registry.Tools {
		lines = append(lines, tool.ID+"\t"+strings.Join(py.Fields(tool.Verifies), " "))
	}
	return lines, err
}

func examineTools(repo string) (lines []string, err error) {
	registry, err := toolreg.LoadRepo(repo)
	if err != nil {
		return nil, err
	}
	for _, tool := range registry.Tools {
		for _, hazard := range toolreg.Hazards(tool.Run) {
			lines = append(lines, "warning: "+tool.ID+" "+hazard)
		}
	}
	summary := fmt.Sprintf("%s is valid; tools: %d", toolreg.DefaultRegistryFile, len(registry.Tools))
	return append(lines, summary), registry.Validate()
}

func initTools(repo string) (lines []string, err error) {
	added, err := toolreg.InitRepo(repo)
	for _, id := range added {
		lines = append(lines, "added "+id)
	}
	if lines == nil {
		lines = []string{"every starter tool is there already"}
	}
	return lines, err
}

func reportKPIs(repo string) (lines []string, err error) {
	registry, err := toolreg.LoadRepo(repo)
	if err != nil {
		return nil, err
	}
	runs, err := toolreg.LoadRuns(repo)
	for _, p := range registry.Proposals(runs) {
		lines = append(lines, fmt.Sprintf("%s: %s is %.10g over %d months, and its threshold is %.10g",
			p.Subject, p.Metric, p.Observed, p.Strata, p.Threshold))
	}
	if lines == nil {
		lines = []string{"no KPI is degraded"}
	}
	return lines, err
}

// toolOutcome has data only for a tool that ran.
type toolOutcome struct {
	code            int
	reason, message string
	data            any
}

func runToolLive(ctx context.Context, h *host.Host, id string, write func(stream, piece string)) (int, error) {
	outcome, err := runTool(ctx, h, id, write)
	if outcome.message != "" && ctx.Err() == nil {
		h.UI.Note("tai: " + outcome.message)
	}
	return outcome.code, err
}

func runToolForProgram(ctx context.Context, h *host.Host, id string, write func(stream, piece string)) (int, error) {
	outcome, err := runTool(ctx, h, id, nil)
	if err != nil || ctx.Err() != nil {
		return outcome.code, err
	}
	line := py.NewDict("status", "ok", "code", outcome.code, "reason", outcome.reason, "message", outcome.message)
	if outcome.code != 0 {
		line.Set("status", "error")
	}
	if outcome.data != nil {
		line.Set("data", outcome.data)
	}
	write("stdout", py.Dumps(line)+"\n")
	return outcome.code, nil
}

func runTool(ctx context.Context, h *host.Host, id string, tap func(stream, piece string)) (toolOutcome, error) {
	registry, err := toolreg.LoadRepo(h.Workspace)
	if err != nil {
		return toolOutcome{}, err
	}
	tool := registry.FindByID(id)
	if tool == nil {
		message := fmt.Sprintf("no tool has the id %s; see tai tool list", py.Repr(py.FSDecode(id)))
		return toolOutcome{exitRegistry, "unknown_tool", message, nil}, nil
	}
	a, err := agent.New(h, "tool", tools.Features)
	if err != nil {
		return toolOutcome{}, err
	}
	defer a.Close()
	outcome := runToolAs(ctx, a, tool, tap)
	outcome.message, outcome.data = a.Store.Redact(outcome.message), a.Store.RedactJSON(outcome.data)
	return outcome, nil
}

func runToolAs(ctx context.Context, a *agent.Agent, tool *toolreg.Tool, tap func(stream, piece string)) toolOutcome {
	done, err := tools.RunRegistered(ctx, &agent.Call{Agent: a, Host: a.Host, ID: tool.ID}, tool, tap)
	if _, denied := errors.AsType[host.Denied](err); denied {
		return toolOutcome{exitFailure, "denied", err.Error(), nil}
	} else if err != nil {
		return toolOutcome{exitRegistry, "tool_unavailable", err.Error(), nil}
	}
	data := py.NewDict("id", tool.ID, "run", tool.Run, "exit", done.Code, "stdout", done.Stdout, "stderr", done.Stderr)
	if done.Code == 0 {
		return toolOutcome{data: data}
	}
	ending := fmt.Sprintf("failed (exit %d)", done.Code)
	if done.TimedOut {
		ending = "ran out of time"
	}
	return toolOutcome{done.Code, "tool_failed", tools.WithRepairHint("tool "+py.Repr(tool.ID)+" "+ending, tool), data}
}
