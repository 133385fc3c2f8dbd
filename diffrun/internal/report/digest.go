package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest is the sum, modulo 2^256, of a hash of each case's suite, input and verdict. A sum needs no order, so it is
// the same for any number of jobs, and the digests of shards add up to that of the whole run.
type Digest [sha256.Size]byte

// Identity returns the hash of a case, for Count and for telling cases apart.
func Identity(suite string, input []byte) [sha256.Size]byte {
	h := sha256.New()
	h.Write(append([]byte(suite), 0))
	h.Write(input)
	return [sha256.Size]byte(h.Sum(nil))
}

// Count adds one case.
func (d *Digest) Count(identity [sha256.Size]byte, verdict Verdict) {
	var buffer [sha256.Size + 16]byte
	d.Add(sha256.Sum256(append(append(buffer[:0], identity[:]...), verdict...)))
}

// Add adds all the cases of another digest.
func (d *Digest) Add(other Digest) {
	carry := 0
	for i := len(d) - 1; i >= 0; i-- {
		carry += int(d[i]) + int(other[i])
		d[i], carry = byte(carry), carry>>8
	}
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText writes the digest in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText undoes MarshalText.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != 2*len(d) {
		return fmt.Errorf("a digest has %d hexadecimal digits", 2*len(d))
	}
	_, err := hex.Decode(d[:], text)
	return err
}
