package main

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"

	"taidiff/port/internal/serve"
	"taidiff/port/internal/skills"
	"taidiff/port/py"
)

const (
	zipUTF8Flag    = 0x800
	zipUnicodePath = 0x7075
)

func parseSkill(c *serve.Call) (any, error) {
	skill := skills.Parse(c.Str("text"))
	return py.NewDict("name", skill.Name, "description", skill.Description, "instructions", skill.Instructions), nil
}

func formatSkill(c *serve.Call) (any, error) {
	skill := skills.Skill{Name: c.Str("name"), Description: c.Str("description"), Instructions: c.Str("instructions")}
	return skill.Format(), nil
}

// unpackNames takes members that are each a raw name, whether that is flagged as UTF-8, and a Unicode Path field or nil.
func unpackNames(c *serve.Call) (any, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i, item := range c.List("members") {
		member := item.([]any)
		name, data := member[0].([]byte), fmt.Appendf(nil, "member %d", i)
		if bytes.HasSuffix(name, []byte("/")) {
			data = nil
		}
		size := uint64(len(data))
		header := &zip.FileHeader{Name: string(name), CRC32: crc32.ChecksumIEEE(data), CompressedSize64: size, UncompressedSize64: size}
		if member[1].(bool) {
			header.Flags = zipUTF8Flag
		}
		if alias, ok := member[2].([]byte); ok {
			extra := binary.LittleEndian.AppendUint16(nil, zipUnicodePath)
			extra = binary.LittleEndian.AppendUint16(extra, uint16(5+len(alias)))
			header.Extra = append(binary.LittleEndian.AppendUint32(append(extra, 1), crc32.ChecksumIEEE(name)), alias...)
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
func unpackDamaged(c *serve.Call) (any, error) {
	content, err := base64.StdEncoding.DecodeString(c.Str("archive"))
	if err != nil {
		return nil, err
	}
	for _, item := range c.List("edits") {
		edit := item.([]any)
		content[int(edit[0].(*big.Int).Int64())%len(content)] = byte(edit[1].(*big.Int).Int64())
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
