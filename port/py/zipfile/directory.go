// Package zipfile reads zip files as Python's zipfile does. Package archive/zip accepts and refuses other
// damaged files than Python does, and leaves names undecoded.
//
// It always refuses members that overlap, and a Zip64 end record that its locator contradicts. Python does so
// only in releases with those security fixes.
//
// # Example
//
//	members, err := zipfile.Members([]byte("no zip file"))
//	fmt.Println(len(members), errors.Is(err, zipfile.ErrDamaged))
//	// Output:
//	// 0 true
package zipfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"taidiff/port/py"
)

// The fixed sizes of records.
const (
	localSize   = 30
	centralSize = 46
	endSize     = 22
	end64Size   = 56
	locatorSize = 20
)

const (
	maxComment       = math.MaxUint16
	newestVersion    = 63
	utf8Flag         = 0x800
	zip64Field       = 0x0001
	unicodePathField = 0x7075
	// huge stands for any size or offset beyond it, so that sums cannot overflow.
	huge = 1 << 40
)

// ErrDamaged is any fault in the bytes of an archive.
var ErrDamaged = errors.New("damaged zip file")

// Member is an entry of the central directory.
type Member struct {
	Name   string // ZipInfo.filename: decoded, and cut at a NUL
	Flags  int
	Method int
	Size   int // as declared

	spelled    string // the name before it was cut or replaced
	crc        uint32
	offset     int
	packedSize int
	local      []byte // from the local header to the end of the data
}

// Members lists an archive, which may have other bytes before it.
func Members(content []byte) ([]*Member, error) {
	start, size, shift, ok := findDirectory(content)
	if !ok {
		return nil, ErrDamaged
	}
	var members []*Member
	for rest := content[start : start+size]; len(rest) > 0; {
		member := &Member{}
		if rest, ok = member.readEntry(rest); !ok {
			return nil, ErrDamaged
		}
		member.offset += shift
		members = append(members, member)
	}
	following := start
	byOffset := slices.SortedFunc(slices.Values(members), func(a, b *Member) int { return cmp.Compare(a.offset, b.offset) })
	for _, member := range slices.Backward(byOffset) {
		if member.offset < 0 || member.offset+localSize > following {
			return nil, ErrDamaged
		}
		local := content[member.offset:following]
		length := localSize + u16(local[26:]) + u16(local[28:]) + member.packedSize
		if length > len(local) {
			return nil, ErrDamaged
		}
		member.local, following = local[:length], member.offset
	}
	return members, nil
}

// findDirectory trusts the directory's size over its offset, and shift is how far off all offsets are.
func findDirectory(content []byte) (start, size, shift int, ok bool) {
	end := len(content) - endSize
	if end < 0 {
		return 0, 0, 0, false
	}
	if !signed(content[end:], "\x05\x06") || u16(content[end+20:]) != 0 {
		end = bytes.LastIndex(content, []byte("PK\x05\x06"))
		if end < max(0, len(content)-endSize-maxComment) || end+endSize > len(content) {
			return 0, 0, 0, false
		}
	}
	size, offset := u32(content[end+12:]), u32(content[end+16:])
	if locator := end - locatorSize; locator >= 0 && signed(content[locator:], "\x06\x07") {
		end = locator - end64Size
		if u32(content[locator+4:]) != 0 || u32(content[locator+16:]) > 1 || end < 0 {
			return 0, 0, 0, false
		}
		record, located := content[end:], u64(content[locator+8:])
		size, offset = u64(record[40:]), u64(record[48:])
		if !signed(record, "\x06\x06") || u64(record[4:]) != end64Size-12 || offset+size != located || located > end {
			return 0, 0, 0, false
		}
	}
	return end - size, size, end - size - offset, size <= end
}

// readEntry reads the first entry of a directory, whose last name or comment may be cut short.
func (m *Member) readEntry(directory []byte) (rest []byte, ok bool) {
	if len(directory) < centralSize || !signed(directory, "\x01\x02") || directory[6] > newestVersion {
		return nil, false
	}
	m.Flags, m.Method, m.crc = u16(directory[8:]), u16(directory[10:]), binary.LittleEndian.Uint32(directory[16:])
	m.packedSize, m.Size, m.offset = u32(directory[20:]), u32(directory[24:]), u32(directory[42:])
	name, rest := cut(directory[centralSize:], u16(directory[28:]))
	extra, rest := cut(rest, u16(directory[30:]))
	_, rest = cut(rest, u16(directory[32:]))
	m.spelled, ok = decodeName(name, m.Flags)
	for m.Name = m.spelled; ok && len(extra) >= 4; {
		kind, length := u16(extra), u16(extra[2:])
		var field []byte
		field, extra = cut(extra[4:], length)
		switch {
		case len(field) < length:
			ok = false
		case kind == zip64Field:
			ok = m.readZip64(field)
		case kind == unicodePathField && py.AtLeast(12):
			ok = m.readUnicodePath(field, name)
		}
	}
	m.Name, _, _ = strings.Cut(m.Name, "\x00")
	return rest, ok
}

func (m *Member) readZip64(field []byte) bool {
	for _, number := range []*int{&m.Size, &m.packedSize, &m.offset} {
		if *number == math.MaxUint32 {
			if len(field) < 8 {
				return false
			}
			*number, field = u64(field), field[8:]
		}
	}
	return true
}

// readUnicodePath takes the field's name if it was written for the name that the entry has now.
func (m *Member) readUnicodePath(field, rawName []byte) bool {
	if len(field) < 5 {
		return false
	}
	if field[0] != 1 || binary.LittleEndian.Uint32(field[1:]) != crc32.ChecksumIEEE(rawName) {
		return true
	}
	m.Name = cmp.Or(string(field[5:]), m.Name)
	return utf8.Valid(field[5:])
}

func decodeName(raw []byte, flags int) (string, bool) {
	if flags&utf8Flag != 0 {
		return string(raw), utf8.Valid(raw)
	}
	name, err := charmap.CodePage437.NewDecoder().Bytes(raw)
	return string(name), err == nil
}

func signed(record []byte, kind string) bool { return bytes.HasPrefix(record, []byte("PK"+kind)) }

func cut(b []byte, n int) (head, rest []byte) { return b[:min(n, len(b))], b[min(n, len(b)):] }

func u16(b []byte) int { return int(binary.LittleEndian.Uint16(b)) }
func u32(b []byte) int { return int(binary.LittleEndian.Uint32(b)) }
func u64(b []byte) int { return int(min(binary.LittleEndian.Uint64(b), huge)) }
