package drive

import (
	"errors"
	"os"
	"path/filepath"
)

// SaveJSON is Save for a value.
func SaveJSON(path string, value any) error {
	text, err := JSON(value, "  ")
	if err != nil {
		return err
	}
	return Save(path, text+"\n")
}

// Save replaces a file of Legwork's own in one step. Only this user can read it.
func Save(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(text)
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
