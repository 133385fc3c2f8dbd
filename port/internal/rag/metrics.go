package rag

import (
	"maps"
	"math"
	"slices"

	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// Grades gives each relevant document a gain of 1 or more. It is not empty.
type Grades map[string]int

// RecallAtK is the share of the relevant documents that are among the first k.
func RecallAtK(ranking []string, grades Grades, k int) float64 {
	found := 0
	for ref := range grades {
		if slices.Contains(top(ranking, k), ref) {
			found++
		}
	}
	return ratio(int64(found), int64(len(grades)))
}

// ReciprocalRank is one over the rank of the first relevant document, or 0 if that is not among the first k.
func ReciprocalRank(ranking []string, grades Grades, k int) float64 {
	for i, ref := range top(ranking, k) {
		if grades[ref] > 0 {
			return ratio(1, int64(i+1))
		}
	}
	return 0
}

// NDCGAtK compares the first k with the best k possible. A document that is listed twice gains once.
func NDCGAtK(ranking []string, grades Grades, k int) float64 {
	left := maps.Clone(grades)
	var gains []int
	for _, ref := range top(ranking, k) {
		gains = append(gains, left[ref])
		delete(left, ref)
	}
	best := slices.Sorted(maps.Values(grades))
	slices.Reverse(best)
	return ratio(dcg(gains), dcg(top(best, k)))
}

// MeanScore is the mean of scores that have six places, with halves going to the even millionth.
func MeanScore(scores []float64) float64 {
	var millionths int64
	for _, score := range scores {
		millionths += int64(math.RoundToEven(score * 1e6))
	}
	return math.RoundToEven(float64(millionths)/float64(len(scores))) / 1e6
}

// dcg adds integers, because the last bit of a logarithm varies between builds.
func dcg(gains []int) int64 {
	var total int64
	for i, gain := range gains {
		total += int64(gain) * int64(math.RoundToEven(1e12/math.Log2(float64(i+2))))
	}
	return total
}

func ratio(part, whole int64) float64 {
	return py.Round(float64(part)/float64(whole), vault.ScorePlaces)
}

func top[T any](items []T, k int) []T { return items[:min(k, len(items))] }
