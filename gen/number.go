package gen

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"taidiff/cases/wire"
)

var (
	borderBits = []int{7, 8, 15, 16, 31, 31, 32, 32, 53, 53, 63, 63, 64, 64, 128}
	edgeFloats = []float64{
		0, 0, 1, 0.1, 0.5, 1.5, 2.5, 0.125, 2.675, 0.30000000000000004, 0.49999999999999994, 1.0 / 3, 1234567, 1e15,
		1e16, 9999999999999998, 1e17, 1e21, 1e22, 1e23, 1e-4, 1e-5, 1e-7, 1 << 31, 1 << 53, 1<<52 - 0.5, 1 << 63,
		1 << 64, math.MaxFloat64, math.MaxFloat32, math.SmallestNonzeroFloat64, 0x1p-1022, 0x1p-1023,
	}
	rapidInt   = rapid.Int64()
	rapidFloat = rapid.Float64()
)

func bigOf(n wire.Int) *big.Int {
	z, _ := new(big.Int).SetString(string(n), 10)
	return z
}

func intOf(n *big.Int) wire.Int { return wire.Int(n.String()) }

func smallInt(v wire.Value) (int, bool) {
	text, _ := v.(wire.Int)
	n, err := strconv.Atoi(string(text))
	return n, err == nil
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// asFloat returns the float nearest to a number.
func asFloat(v wire.Value) (float64, bool) {
	if n, ok := v.(wire.Int); ok {
		f, err := strconv.ParseFloat(string(n), 64)
		return f, err == nil
	}
	f, ok := v.(float64)
	return f, ok
}

func drawInt(s *source) *big.Int {
	n := new(big.Int)
	switch s.below(12) {
	case 0, 1, 2:
		n.SetInt64(int64(s.below(12)))
	case 3, 4:
		n.SetInt64(int64(s.below(300)))
	case 5, 6:
		n.SetInt64(int64(s.below(1_000_000)))
	case 7, 8:
		n.Lsh(big.NewInt(1), uint(pick(s, borderBits)))
		n.Add(n, big.NewInt(int64(s.between(-2, 2))))
	case 9:
		n.SetInt64(rapidInt.Draw(s.t, "int"))
	case 10: // round numbers, and ties between them
		n.SetString(s.chars(digits, s.below(3))+s.of("1", "5")+strings.Repeat("0", s.below(24)), 10)
	default:
		n.SetString(s.chars(digits, s.between(1, pick(s, []int{20, 20, 40, 400}))), 10)
	}
	if s.oneIn(4) {
		n.Neg(n)
	}
	return n
}

// intSpec gives the integers of a range. A nil end is open.
type intSpec struct{ lo, hi *big.Int }

func (r intSpec) has(n *big.Int) bool {
	return (r.lo == nil || n.Cmp(r.lo) >= 0) && (r.hi == nil || n.Cmp(r.hi) <= 0)
}

func (r intSpec) allows(v wire.Value) bool {
	n, ok := v.(wire.Int)
	return ok && r.has(bigOf(n))
}

func (r intSpec) draw(s *source) wire.Value {
	if v := s.literalNumber(); r.allows(v) {
		return v
	}
	n := drawInt(s)
	switch {
	case r.lo != nil && r.hi != nil:
		span := new(big.Int).Sub(r.hi, r.lo)
		wide := span.BitLen() > 5
		switch {
		case wide && s.oneIn(8):
			n = pick(s, []*big.Int{r.lo, r.hi})
		case !wide || !r.has(n):
			n.SetString(s.chars(digits, span.BitLen()/3+4), 10)
			span.Add(span, big.NewInt(1))
			n.Mod(n, span)
			n.Add(n, r.lo)
		}
	case r.has(n):
	case r.lo != nil:
		n.Add(r.lo, n.Abs(n))
	default:
		n.Sub(r.hi, n.Abs(n))
	}
	return intOf(n)
}

func drawFloat(s *source) float64 {
	var f float64
	switch s.below(10) {
	case 0, 1:
		f = pick(s, edgeFloats)
	case 2: // a tie in binary
		f = float64(2*s.below(2000)+1) / float64(int(2)<<s.below(4))
	case 3, 4: // a short decimal, which often looks like a tie
		f, _ = strconv.ParseFloat(strconv.Itoa(s.below(1000))+"."+s.chars(digits, s.below(5))+s.maybe(2, "5"), 64)
	case 5:
		mantissa := s.of("1", s.chars(digits, s.between(1, 17)))
		f, _ = strconv.ParseFloat(mantissa+"e"+strconv.Itoa(s.between(-25, 25)), 64)
	case 6:
		f, _ = drawInt(s).Float64()
	case 7:
		f = rapidFloat.Draw(s.t, "float")
	case 8:
		f = float64(s.bits(53)) / (1 << 53)
	default:
		f = math.Float64frombits(s.bits(pick(s, []int{64, 64, 64, 52}))) // 52 bits make a subnormal.
	}
	if s.oneIn(12) {
		f = math.Nextafter(f, math.Inf(s.below(2)-1))
	}
	if !finite(f) {
		f = math.MaxFloat64
	}
	if s.oneIn(4) {
		return -f
	}
	return f
}

// floatSpec gives the floats of a range.
type floatSpec struct {
	lo, hi    float64
	nonFinite bool // It also gives NaN, and the infinities at its open ends.
}

var (
	finiteFloats = floatSpec{lo: math.Inf(-1), hi: math.Inf(1)}
	allFloats    = floatSpec{lo: math.Inf(-1), hi: math.Inf(1), nonFinite: true}
)

func (r floatSpec) allows(v wire.Value) bool {
	f, ok := v.(float64)
	return ok && (finite(f) || r.nonFinite) && (math.IsNaN(f) || f >= r.lo && f <= r.hi)
}

func (r floatSpec) draw(s *source) wire.Value {
	if f, ok := asFloat(s.literalNumber()); ok && r.allows(f) {
		return f
	}
	f := drawFloat(s)
	if r.nonFinite && s.oneIn(8) {
		f = pick(s, []float64{math.NaN(), math.Inf(1), math.Inf(-1)})
	}
	lo, hi := max(r.lo, -math.MaxFloat64), min(r.hi, math.MaxFloat64)
	switch {
	case r.allows(f):
		return f
	case s.oneIn(8) || !finite(f):
		f = pick(s, []float64{lo, hi})
	case !finite(r.hi):
		f = lo + math.Abs(f)
	case !finite(r.lo):
		f = hi - math.Abs(f)
	default:
		part := float64(s.below(1001)) / 1000
		// The conversions forbid a fused multiply-add, whose result varies by CPU.
		f = float64(lo*(1-part)) + float64(hi*part)
	}
	return min(max(f, lo), hi)
}
