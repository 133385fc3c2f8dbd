package zipfile

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ulikunitz/xz/lzma"
)

// lookAhead is about how far past its declared size Python unpacks a member, and so finds faults.
const lookAhead = 64 << 10

var methods = map[int]func(packed []byte, size int) (io.Reader, error){
	0:  func(packed []byte, _ int) (io.Reader, error) { return bytes.NewReader(packed), nil },
	8:  func(packed []byte, _ int) (io.Reader, error) { return flate.NewReader(bytes.NewReader(packed)), nil },
	12: func(packed []byte, _ int) (io.Reader, error) { return bzip2.NewReader(bytes.NewReader(packed)), nil },
	14: openLZMA,
}

// Supported reports whether the member is stored, or packed with deflate, bzip2 or LZMA.
func (m *Member) Supported() bool { return methods[m.Method] != nil }

// IsDir reports whether extract makes a folder of the member. Modes, links included, play no part.
func (m *Member) IsDir() bool { return strings.HasSuffix(m.Name, "/") }

// Path is where extract puts the member, relative to the target, which it never leaves. It may be empty.
func (m *Member) Path() string {
	steps := slices.DeleteFunc(strings.Split(m.Name, "/"), func(step string) bool {
		return step == "" || step == "." || step == ".."
	})
	return strings.Join(steps, "/")
}

// CheckHeader is the check that Python makes on opening a member: that its local header names it too.
func (m *Member) CheckHeader() error {
	name, ok := decodeName(m.local[localSize:][:u16(m.local[26:])], u16(m.local[6:]))
	if !ok || name != m.spelled || !signed(m.local, "\x03\x04") {
		return ErrDamaged
	}
	return nil
}

// Read unpacks a Supported member, up to its Size. As in Python, data that ends early is good if its checksum is.
func (m *Member) Read() ([]byte, error) {
	var data []byte
	reader, err := methods[m.Method](m.local[len(m.local)-m.packedSize:], m.Size)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, int64(m.Size)+lookAhead))
	}
	data, _ = cut(data, m.Size)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) || crc32.ChecksumIEEE(data) != m.crc {
		return nil, ErrDamaged
	}
	return data, nil
}

// openLZMA turns zip's header (a version, a length, and five bytes of properties) into that of an .lzma file.
func openLZMA(packed []byte, size int) (io.Reader, error) {
	const headerSize = 9
	if len(packed) <= headerSize {
		return nil, io.ErrUnexpectedEOF
	}
	// liblzma allows fewer literal bits than the format does.
	if properties := int(packed[4]); u16(packed[2:]) != 5 || properties%9+properties/9%5 > 4 {
		return nil, ErrDamaged
	}
	// The reader allocates the whole dictionary, of which no more than the output can be used.
	dictionary := min(u32(packed[5:]), size+lookAhead)
	header := binary.LittleEndian.AppendUint32([]byte{packed[4]}, uint32(dictionary))
	header = binary.LittleEndian.AppendUint64(header, math.MaxUint64) // the size is unknown
	reader, err := lzma.NewReader(io.MultiReader(bytes.NewReader(header), bytes.NewReader(packed[headerSize:])))
	return unmarked{reader}, err
}

// unmarked reads LZMA data that may lack its end marker, as zip allows. The library reports that before it
// gives the rest of what it has decoded.
type unmarked struct{ *lzma.Reader }

func (u unmarked) Read(piece []byte) (int, error) {
	n, err := u.Reader.Read(piece)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}
