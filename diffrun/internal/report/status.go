package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"taidiff/diffrun/internal/printable"
)

const statusWidth = 110

// WriteStatusJSON writes what `status --json` prints.
func (r *Report) WriteStatusJSON(out io.Writer) error {
	next := []string{}
	for _, name := range r.Next() {
		next = append(next, name.Name)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]any{"format": Format, "names": append([]Name{}, r.Names...), "next": next})
}

// WriteStatus prints the unlisted names in a paragraph, a row for each other, and what to port next.
// add is the command that lists some names, without them.
func (r *Report) WriteStatus(out io.Writer, add []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var unlisted, next, toAdd []string
	for _, name := range r.NamesIn(Unlisted) {
		unlisted = append(unlisted, name.Name)
	}
	writeList(table, string(Unlisted), unlisted)
	for _, name := range r.NamesByState()[:len(r.Names)-len(unlisted)] {
		about := printable.Line(name.Why)
		if about == "" && name.Reach != nil {
			about = "reached " + name.Reached()
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name.State, printable.Line(name.Name), printable.Line(name.Place), about)
	}
	fmt.Fprintf(table, "\n%s\n", r.NamesSummary())
	for _, name := range r.Next() {
		next = append(next, name.Name)
		if name.State == Unlisted {
			toAdd = append(toAdd, name.Name)
		}
	}
	writeList(table, "to port next, as all that they call is done", next)
	if toAdd != nil {
		fmt.Fprintf(table, "a run really calls what is listed; to list those that neither delete, send nor spend:\n  %s\n",
			printable.Line(shellLine(append(add, toAdd...))))
	}
	return table.Flush()
}

// writeList prints a label and some words in wrapped lines, if there are any.
func writeList(out io.Writer, label string, words []string) {
	line := label + ":"
	for _, word := range words {
		if len(line)+len(word) > statusWidth {
			fmt.Fprintln(out, line)
			line = " "
		}
		line += " " + printable.Line(word) + ","
	}
	if len(words) > 0 {
		fmt.Fprintln(out, strings.TrimSuffix(line, ","))
	}
}
