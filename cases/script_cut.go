package cases

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"taidiff/cases/wire"
)

// finestCut is the most pieces that a text is cut into.
const finestCut = 16

// freeText is a text that may be cut, with the way to put the result into a copy of the script.
type freeText struct {
	text  string
	least int // the code points that must stay
	set   func(c *Script, text string)
}

func (sh *shrinker) freeTexts() []freeText {
	var all []freeText
	for i, turn := range sh.base.Turns {
		if prompt, ok := turn.(string); ok {
			all = append(all, freeText{prompt, 1, func(c *Script, text string) { c.Turns[i] = text }})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.base.Files)) {
		content := sh.base.Files[name]
		// A shell script or a JSON configuration holds commands.
		if !strings.HasPrefix(content, "#!") && !strings.HasSuffix(name, ".sh") && !strings.HasSuffix(name, ".json") {
			all = append(all, freeText{content, 0, func(c *Script, text string) { c.Files[name] = text }})
		}
	}
	for i, r := range sh.base.Replies {
		all = append(all,
			freeText{r.Text, 0, func(c *Script, text string) { c.Replies[i].Text = text }},
			freeText{r.Reasoning, 0, func(c *Script, text string) { c.Replies[i].Reasoning = text }})
		for j := range r.Calls {
			all = append(all, sh.freeArguments(i, j)...)
		}
	}
	slices.SortStableFunc(all, func(a, b freeText) int { return len(b.text) - len(a.text) })
	return all
}

// freeArguments edits a string where it stands, so that the call's other bytes stay as they are.
func (sh *shrinker) freeArguments(reply, index int) (all []freeText) {
	call := sh.base.Replies[reply].Calls[index]
	parsed, _ := wire.Parse([]byte(call.Arguments))
	if _, ok := parsed.(wire.Object); !ok || sh.free == nil {
		return nil
	}
	gjson.Parse(call.Arguments).ForEach(func(key, value gjson.Result) bool {
		parsed, _ := wire.Parse([]byte(value.Raw))
		if text, ok := parsed.(string); ok && sh.free(call.Name, key.Str) {
			before, after := call.Arguments[:value.Index], call.Arguments[value.Index+len(value.Raw):]
			all = append(all, freeText{text, 0, func(c *Script, text string) {
				c.Replies[reply].Calls[index].Arguments = before + string(wire.Encode(text)) + after
			}})
		}
		return true
	})
	return all
}

// cutTexts removes each text whole, then each half of it, each quarter, and so on.
func (sh *shrinker) cutTexts() {
	texts, lanes := sh.freeTexts(), sh.base.Lanes()
	for parts := 1; parts <= finestCut; parts *= 2 {
		for _, free := range texts {
			runes := wire.Runes(free.text)
			for part := 0; part < parts && parts < 2*len(runes) && !sh.done; part++ {
				from, to := len(runes)*part/parts, len(runes)*(part+1)/parts
				cut := wire.String(slices.Concat(runes[:from], runes[to:]))
				// An agent that lost or gained a lane's text would race another for its replies.
				rerouted := slices.ContainsFunc(lanes, func(lane string) bool {
					return strings.Contains(free.text, lane) != strings.Contains(cut, lane)
				})
				if from < to && len(runes)-(to-from) >= free.least && !rerouted {
					sh.try(func(c *Script) { free.set(c, cut) })
				}
			}
		}
	}
}
