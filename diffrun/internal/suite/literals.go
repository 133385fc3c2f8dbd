package suite

import (
	"context"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/side"
	"taidiff/gen"
)

// addLiterals gives a generator the literals in the reference's source. If that cannot be read, the report says so.
func (s *conversation) addLiterals(ctx context.Context, ref side.Side, generator *gen.Conversation) {
	source, ok := ref.(side.SourceReader)
	if !ok || len(generator.Tools) == 0 {
		return
	}
	found, err := source.ReadLiterals(ctx, generator.Names())
	if err != nil {
		s.plan.Notes = append(s.plan.Notes, "calls were generated without the reference's literals: "+err.Error())
		return
	}
	generator.Limits = found.Limits
	generator.Literals = map[string]gen.ToolLiterals{}
	for name, tool := range found.Tools {
		own := gen.ToolLiterals{Strings: tool.Strings}
		for _, n := range tool.Numbers {
			own.Numbers = append(own.Numbers, wire.IntOf(n))
		}
		generator.Literals[name] = own
	}
}
