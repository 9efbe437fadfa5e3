package fakes3

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/johannesboyne/gofakes3"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// objectHeader is the first line of a persisted object's file. The body follows it.
type objectHeader struct {
	Key      string            `json:"key"`
	Metadata map[string]string `json:"metadata"`
	Modified time.Time         `json:"modified"`
}

// Persist loads bucket from directory, and from then on stores each change there before the response is
// sent. It deletes the objects for which isExpired returns true, as a lifecycle rule would.
func (s *Server) Persist(bucket, directory string, isExpired func(key string, age time.Duration) bool) error {
	paths, _ := fs.Glob(os.DirFS(directory), "*.object") // the pattern is valid
	for _, path := range paths {
		if err := s.loadObject(bucket, filepath.Join(directory, path), isExpired); err != nil {
			return fmt.Errorf("loading %s: %w; delete that file to start without its object", filepath.Join(directory, path), err)
		}
	}
	s.Observe(func(request Request) {
		isWrite := request.Method != http.MethodGet && request.Method != http.MethodHead
		if !isWrite || request.Bucket != bucket || request.Key == "" {
			return
		}
		if err := s.saveObject(bucket, request.Key, directory); err != nil {
			slog.Error("the object will not survive a restart", "key", request.Key, "error", err)
		}
	})
	return nil
}

func (s *Server) loadObject(bucket, path string, isExpired func(string, time.Duration) bool) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	line, body, _ := bytes.Cut(content, []byte("\n"))
	var header objectHeader
	if err := json.Unmarshal(line, &header); err != nil {
		return err
	}
	if isExpired(header.Key, time.Since(header.Modified)) {
		return os.Remove(path)
	}
	_, err = s.backend.PutObject(bucket, header.Key, header.Metadata, bytes.NewReader(body), int64(len(body)), nil)
	return err
}

// saveObject makes the file of key match the object's current state.
func (s *Server) saveObject(bucket, key, directory string) error {
	path := filepath.Join(directory, protocol.Digest(nil, key)+".object")
	object, err := s.backend.GetObject(bucket, key, nil)
	if gofakes3.HasErrorCode(err, gofakes3.ErrNoSuchKey) {
		return os.RemoveAll(path)
	} else if err != nil {
		return err
	}
	defer object.Contents.Close()
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(directory, "")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	header := append(protocol.MustMarshal(objectHeader{key, object.Metadata, time.Now()}), '\n')
	_, err = io.Copy(file, io.MultiReader(bytes.NewReader(header), object.Contents))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
