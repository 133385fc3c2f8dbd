package cases

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"taidiff/cases/wire"
)

// maxPieces is the most pieces that a text is cut into.
const maxPieces = 16

// scriptOrConfiguration matches the paths of files that may hold commands or URLs, of which a part can do harm.
var scriptOrConfiguration = regexp.MustCompile(`\.(sh|json|toml|ya?ml|ini|cfg|conf|env)$|(^|/)\.env\.|(^|/)\.\w+rc$`)

// freeText is a text that the shrinker may cut, because no command or path depends on it.
type freeText struct {
	text      string
	minLength int                          // the number of code points that must stay
	set       func(c *Script, text string) // puts the cut text into a copy of the script
}

// freeTexts returns the free texts of the script, the longest first.
func (sh *shrinker) freeTexts() []freeText {
	var all []freeText
	for i, turn := range sh.base.Turns {
		if prompt, ok := turn.(string); ok {
			all = append(all, freeText{prompt, 1, func(c *Script, text string) { c.Turns[i] = text }})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.base.Files)) {
		content := sh.base.Files[name]
		if !strings.HasPrefix(content, "#!") && !scriptOrConfiguration.MatchString(name) {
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

// freeArguments returns the free string arguments of one call. Each is replaced within the call's JSON text, so that
// the call's other bytes stay as they are.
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
	texts := sh.freeTexts()
	lanes := sh.base.Lanes()
	for parts := 1; parts <= maxPieces; parts *= 2 {
		for _, free := range texts {
			runes := wire.Runes(free.text)
			for part := 0; part < parts && parts < 2*len(runes) && !sh.done; part++ {
				from, to := len(runes)*part/parts, len(runes)*(part+1)/parts
				cut := wire.String(slices.Concat(runes[:from], runes[to:]))
				// A lane is chosen by a text in the request. If a cut adds or removes that text, two agents share a
				// lane, and race for its replies.
				changesLane := slices.ContainsFunc(lanes, func(lane string) bool {
					return strings.Contains(free.text, lane) != strings.Contains(cut, lane)
				})
				if from < to && len(runes)-(to-from) >= free.minLength && !changesLane {
					sh.try(func(c *Script) { free.set(c, cut) })
				}
			}
		}
	}
}
