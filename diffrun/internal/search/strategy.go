package search

import "taidiff/cases/wire"

// strategy is a way to make an input.
type strategy int

const (
	draw   strategy = iota // from the specs, as with no search
	aim                    // by a hint whose goal has not been reached
	havoc                  // by random edits
	hazard                 // by a value that ports tend to get wrong
	start                  // It was given.
	strategies
)

const (
	// firstDraws is the number of plain draws with which a search begins.
	firstDraws = 16
	// tries is how often a strategy may fail to make an input that is new and allowed, before a draw takes its place.
	tries = 8
	// memory is about how many of a strategy's latest inputs its share depends on.
	memory = 150
)

// shares divides the inputs among the strategies. Each has a fixed part, and a part that follows how often its latest
// inputs were novel. So specs that were written with care get more draws, and bare ones get more edits.
type shares struct{ novelty [strategies]float64 }

func (s *shares) note(made strategy, isNovel bool) {
	s.novelty[made] *= 1 - 1.0/memory
	if isNovel {
		s.novelty[made] += 1.0 / memory
	}
}

func (s *shares) choose(e *editor) strategy {
	const idle = 0.002 // When nothing is novel any more, draws and edits share the free part evenly.
	drawn := (s.novelty[draw] + idle) / (s.novelty[draw] + s.novelty[havoc] + 2*idle)
	switch chance := e.Float64(); {
	case chance < 0.15:
		return hazard
	case chance < 0.2+0.55*drawn*drawn+0.1*drawn:
		return draw
	}
	return havoc
}

// next makes the next input.
func (s *searcher) next() candidate {
	e := s.editor
	e.credit = min(e.credit+creditForInput, maxCredit)
	if s.result.drawn >= firstDraws && len(s.corpus.entries) > 0 {
		way := s.shares.choose(e)
		if e.Float64() < s.goals.share() {
			way = aim
		}
		for try := 0; try < tries && way != draw; try++ {
			if input, ok := s.make(way); ok {
				if c, isNew := s.candidate(input, way); isNew {
					return c
				}
			}
		}
	}
	c, _ := s.candidate(s.Space.Draw(s.Seed, s.result.drawn), draw)
	s.result.drawn++
	return c
}

func (s *searcher) make(way strategy) (wire.Object, bool) {
	if way == aim {
		if input, ok := s.goals.attempt(s.corpus, s.editor); ok {
			return input, true
		}
		way = havoc
	}
	return s.editor.vary(s.corpus.choose(s.editor), way)
}
