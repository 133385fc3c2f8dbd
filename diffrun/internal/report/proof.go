package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
)

// misuseErrors are what Python raises when a call is made wrongly or the code is broken, whatever the input means.
var misuseErrors = []string{"TypeError", "NameError", "AttributeError", "ImportError", "ModuleNotFoundError"}

var onlyNone = wire.Object{{Key: "ok", Value: nil}}

// Proof says whether a suite's cases reached the reference's work. Two sides that fail alike at the door match, and
// that proves nothing of the port.
type Proof struct {
	// Broken counts the cases in which the reference was called wrongly or died, where no case asked for that.
	// Sound is set if some case went otherwise.
	Broken int  `json:"broken,omitempty"`
	Sound  bool `json:"sound,omitempty"`
	// OnlyBlank is set if the reference returned, but always the same, and only for inputs such as "" and [].
	OnlyBlank bool `json:"only_blank,omitempty"`
	// Telling is set if it returned in another way.
	Telling bool `json:"telling,omitempty"`
	// Methods has, for each method of an object, the number of calls that were all made wrongly, or soundMethod.
	Methods map[string]int `json:"methods,omitempty"`
}

// soundMethod marks a method of which some call went otherwise.
const soundMethod = -1

// addCalls counts some wrong calls of a method, or takes soundMethod.
func (p *Proof) addCalls(method string, wrong int) {
	if p.Methods == nil {
		p.Methods = map[string]int{}
	}
	if wrong == soundMethod || p.Methods[method] == soundMethod {
		p.Methods[method] = soundMethod
	} else {
		p.Methods[method] += wrong
	}
}

// brokenMethods returns the methods that were called wrongly each time, too often for that to be chance.
func (p *Proof) brokenMethods() []string {
	const minCalls = 10
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Methods)), func(name string) bool {
		return p.Methods[name] < minCalls
	})
}

// methodDoubt says which methods' calls prove nothing, or returns "".
func (p *Proof) methodDoubt() string {
	broken := p.brokenMethods()
	if len(broken) == 0 {
		return ""
	}
	return fmt.Sprintf("the reference raised an error such as TypeError in every call of %s, so those prove nothing; "+
		"check the method's args", strings.Join(broken, " and "))
}

func (p *Proof) add(other Proof) {
	p.Broken += other.Broken
	p.Sound = p.Sound || other.Sound
	p.Telling = p.Telling || other.Telling
	p.OnlyBlank = (p.OnlyBlank || other.OnlyBlank) && !p.Telling
	for method, wrong := range other.Methods {
		p.addCalls(method, wrong)
	}
}

// proofTally gathers a suite's Proof, and what else the cases left out.
type proofTally struct {
	Proof
	blankResult wire.Value
	// calls counts the compared calls until one gives more than None, and spoke is set then.
	calls      int
	spoke      bool
	unbound    *compare.Refusal // of the reference
	unreported []cases.Channel  // what one side gave, and the other's worker cannot report
}

func (p *proofTally) count(t *gate.Trial) {
	ref := &t.Answers.Ref
	if t.NotRun != "" {
		if ref.Refusal != nil && !ref.Refusal.Unrecorded && t.Script == nil {
			p.unbound = ref.Refusal
		}
		return
	}
	if !p.Sound {
		switch {
		case !isBroken(t):
			p.Sound = true
		case t.Origin.Source != cases.Saved: // Such a case is saved because the port once failed in another way.
			p.Broken++
		}
	}
	if t.Script != nil {
		return
	}
	if t.Origin.Source == cases.Generated {
		p.countMethods(t)
	}
	if !p.spoke {
		p.calls++
		p.spoke = !wire.Equal(ref.Value, onlyNone)
	}
	if !p.Telling && ref.Returned() {
		p.Telling = !isBlank(t.Input()) || p.OnlyBlank && !wire.Equal(p.blankResult, ref.Value)
		p.OnlyBlank = !p.Telling
		p.blankResult = ref.Value
	}
	for _, channel := range t.Answers.Port.Unobserved {
		p.noteUnreported(channel, ref.Value)
	}
	for _, channel := range ref.Unobserved {
		p.noteUnreported(channel, t.Answers.Port.Value)
	}
}

func (p *proofTally) countMethods(t *gate.Trial) {
	replies, _ := t.Answers.Ref.Value.Get("ok").(wire.Array)
	if len(replies) != 1+len(t.Calls) { // The first is the constructor's.
		return
	}
	for i, call := range t.Calls {
		reply, _ := replies[1+i].(wire.Object)
		if isMisuse(reply) {
			p.addCalls(call.Method, 1)
		} else {
			p.addCalls(call.Method, soundMethod)
		}
	}
}

func (p *proofTally) noteUnreported(channel cases.Channel, other wire.Object) {
	if len(other) <= 1 || slices.Contains(p.unreported, channel) {
		return
	}
	if value := other.Get(string(channel)); value != nil && !wire.Equal(value, wire.Array{}) {
		p.unreported = append(p.unreported, channel)
	}
}

func isBroken(t *gate.Trial) bool {
	ref := t.Answers.Ref
	if t.Script == nil {
		return t.Want == nil && isMisuse(ref.Value)
	}
	if expect := t.Script.Expect; expect != nil && expect.Exit != nil && *expect.Exit != 0 {
		return false
	}
	return ref.UncaughtException() != ""
}

func isMisuse(reply wire.Object) bool {
	failure, _ := reply.Get("error").(wire.Object)
	kind, _ := failure.Get("type").(string)
	return slices.Contains(misuseErrors, kind)
}

// isBlank reports whether a value holds no letter, no digit, and no number but 0.
func isBlank(v wire.Value) bool {
	switch v := v.(type) {
	case string:
		return !strings.ContainsFunc(v, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	case wire.Int:
		return v == "0"
	case float64:
		return v == 0
	case wire.Array:
		return !slices.ContainsFunc(v, func(item wire.Value) bool { return !isBlank(item) })
	case wire.Object:
		return !slices.ContainsFunc(v, func(m wire.Member) bool { return !isBlank(m.Value) })
	}
	return v != true
}

// addProof gives a suite its Proof, and reports what its cases left out.
func (b *Builder) addProof(s *Suite, p *proofTally) {
	if !b.Replaying { // One case may well be about a failure.
		s.Proof = p.Proof
	}
	if p.unbound != nil && !b.Project.Foreign { // A user's file need not have every name of a stand-in.
		b.addProblem("%s was not compared: in the reference, %v; correct the name, or remove the suite", s.Name, p.unbound)
	}
	if p.calls > 0 && !p.spoke && !b.Replaying {
		const note = "%s: the reference only returned None, so a port that does nothing matches; " +
			"an adapter can return what it changes"
		b.Notes = append(b.Notes, fmt.Sprintf(note, s.Name))
	}
	for _, channel := range p.unreported {
		const note = "%s: %s was not compared, because only one side's worker reports it; see docs/protocol.md"
		b.Notes = append(b.Notes, fmt.Sprintf(note, s.Name, channel))
	}
}

// doubt says why a whole suite proves nothing, or returns "".
func (s *Suite) doubt() string {
	const minRejected = 50
	switch {
	case s.Generated > 0 && !s.Returns:
		return fmt.Sprintf("the reference never returned normally in %d generated cases, so they prove nothing; "+
			"check the suite's args", s.Generated)
	case s.Broken > 0 && !s.Sound && s.Kind == "conversation":
		return "the reference died of an uncaught exception in every conversation, so they prove nothing; " +
			"see it with --keep, or put `exit` under [expect] in a script that means it"
	case s.Broken > 0 && !s.Sound:
		return "the reference raised an error such as TypeError in every case, so they prove nothing; " +
			"check the arguments, or put an example that means it in an example file, with `raises`"
	case len(s.Methods) > 0 && len(s.brokenMethods()) == len(s.Methods):
		return s.methodDoubt()
	case s.OnlyBlank && s.Generated-s.Returned >= max(s.Returned, minRejected):
		return fmt.Sprintf("the reference rejected %d of %d generated cases and returned only for blank inputs, "+
			"so they prove next to nothing; give the suite args or examples that it accepts",
			s.Generated-s.Returned, s.Generated)
	}
	return ""
}
