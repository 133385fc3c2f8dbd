package main

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"taidiff/port/internal/skills"
	"taidiff/port/py"
)

const (
	zipUTF8Flag    = 0x800
	zipUnicodePath = 0x7075
)

func parseSkill(text string) *py.Dict {
	skill := skills.Parse(text)
	return py.NewDict("name", skill.Name, "description", skill.Description, "instructions", skill.Instructions)
}

func formatSkill(name, description, instructions string) string {
	return skills.Skill{Name: name, Description: description, Instructions: instructions}.Format()
}

// unpackNames takes members that are each [raw name, whether it is flagged as UTF-8, Unicode Path field or None].
func unpackNames(members [][3]any) (any, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i, member := range members {
		name := member[0].([]byte)
		data := fmt.Appendf(nil, "member %d", i)
		if bytes.HasSuffix(name, []byte("/")) {
			data = nil
		}
		size := uint64(len(data))
		header := &zip.FileHeader{
			Name:               string(name),
			CRC32:              crc32.ChecksumIEEE(data),
			CompressedSize64:   size,
			UncompressedSize64: size,
		}
		if member[1].(bool) {
			header.Flags = zipUTF8Flag
		}
		if alias, ok := member[2].([]byte); ok {
			extra := binary.LittleEndian.AppendUint16(nil, zipUnicodePath)
			extra = binary.LittleEndian.AppendUint16(extra, uint16(5+len(alias)))
			extra = append(extra, 1) // This is the version of the field.
			extra = binary.LittleEndian.AppendUint32(extra, crc32.ChecksumIEEE(name))
			header.Extra = append(extra, alias...)
		}
		writer, err := archive.CreateRaw(header)
		if err == nil {
			_, err = writer.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return unpacked(content.Bytes())
}

// unpackDamaged takes an archive in base64, and edits that are each an offset, which wraps around, and a byte.
func unpackDamaged(archive string, edits [][2]int) (any, error) {
	content, err := base64.StdEncoding.DecodeString(archive)
	if err != nil {
		return nil, err
	}
	for _, edit := range edits {
		offset, value := edit[0], edit[1]
		content[offset%len(content)] = byte(value)
	}
	return unpacked(content)
}

// unpacked gives the message, or each path with its bytes, or with nil for a folder.
func unpacked(content []byte) (any, error) {
	folder, err := os.MkdirTemp("", "unpacked-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if refusal := skills.UnpackZip(content, folder); refusal != nil {
		return refusal.Error(), nil //nolint:nilerr // the message is the result
	}
	tree := py.NewDict()
	return tree, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == folder {
			return err
		}
		var data any
		if !entry.IsDir() {
			data, err = os.ReadFile(path)
		}
		tree.Set(strings.TrimPrefix(path, folder+"/"), data)
		return err
	})
}
