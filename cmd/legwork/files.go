package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextFile = 128 << 10

func readContext(value string) (string, error) {
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		return readText(path)
	}
	return value, nil
}

// readSchema takes JSON, or the name of a file with or without an @.
func readSchema(value string) (schema json.RawMessage, err error) {
	if value == "" {
		return nil, nil
	}
	source, text := "--schema", value
	if !strings.HasPrefix(strings.TrimSpace(value), "{") {
		source = strings.TrimPrefix(value, "@")
		if text, err = readText(source); err != nil {
			return nil, err
		}
	}
	err = json.Unmarshal([]byte(text), &schema)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := text[:max(0, syntax.Offset-1)]
		near := line(text[strings.LastIndexByte(at, '\n')+1:], 60)
		return nil, fmt.Errorf("%s is not JSON near %q: %w. JSON has no comments, single quotes or trailing commas", source, near, err)
	}
	return schema, err
}

// readText reads a small file as any editor saves it.
func readText(path string) (string, error) {
	data, err := readFile(path, maxTextFile)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err != nil || text == "" || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is empty, or is not text in UTF-8: save it as that", path)
	}
	return text, nil
}

// readFile refuses a file that is larger than limit without reading all of it.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d KB", path, limit>>10)
	}
	return data, err
}
