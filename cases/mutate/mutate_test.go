package main

import (
	"slices"
	"strings"
	"testing"
)

func TestEverySlipStillApplies(t *testing.T) {
	t.Chdir("../..")
	p, err := loadPlan(planFile)
	if err != nil {
		t.Fatal(err)
	}
	if slips, err := p.slips(); err != nil || len(slips) < 25 {
		t.Errorf("got %d slips, %v", len(slips), err)
	}
	first, _ := p.shuffled(1)
	again, _ := p.shuffled(1)
	other, _ := p.shuffled(2)
	same := func(a, b mutant) bool { return a.String() == b.String() }
	if len(first) < 1000 || !slices.EqualFunc(first, again, same) || slices.EqualFunc(first, other, same) {
		t.Errorf("the %d mutants must be in an order that depends on the seed alone", len(first))
	}
}

func TestMutantsOf(t *testing.T) {
	const head = "package p\nfunc f(n int) bool { "
	mutants, err := mutantsOf("p.go", []byte(head+"n++; return n < 2 }"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range mutants {
		got = append(got, strings.TrimPrefix(string(m.source()), head))
	}
	if want := []string{"; return n < 2 }", "n++; return n <= 2 }", "n++; return n < 3 }"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
