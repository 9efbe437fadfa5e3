// Package keyfile stores a random key in a file.
package keyfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Load returns the key at path, and creates it on first use. Concurrent processes get the same key.
func Load(path string) (string, error) {
	key, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return string(key), err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	temporaryPath := path + "." + rand.Text()
	defer os.Remove(temporaryPath)
	if err := os.WriteFile(temporaryPath, []byte(rand.Text()+rand.Text()), 0o600); err != nil {
		return "", err
	}
	// Unlike a rename, a link does not replace another process's key.
	if err := os.Link(temporaryPath, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	key, err = os.ReadFile(path)
	return string(key), err
}
