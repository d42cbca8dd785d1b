package textfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

const content = "first é\n\nsecond\n"

func gzipped(t *testing.T, text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	if _, err := io.WriteString(writer, text); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return buffer.String()
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryFormGivesTheSameText(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(content)
	for form, saved := range map[string]string{
		"plain":          content,
		"marked":         "\ufeff" + content,
		"CR":             strings.ReplaceAll(content, "\n", "\r"),
		"UTF-16LE":       little,
		"UTF-16BE":       big,
		"gzip":           gzipped(t, content),
		"UTF-16 in gzip": gzipped(t, little),
		"zstd":           string(encoder.EncodeAll([]byte(content), nil)),
	} {
		// The file on disk is started anew for the read, and the pipe is not.
		files, err := Open([]string{write(t, "log", saved), "-"}, strings.NewReader(saved))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			first := file.FirstLine()
			text, err := io.ReadAll(file)
			if first != "first é" || string(text) != content || err != nil {
				t.Errorf("%s, %s: got the first line %q, the text %q and the error %v", form, file.Name, first, text, err)
			}
			file.Close()
		}
	}
}

func TestHeadKeepsAnErrorForTheReader(t *testing.T) {
	whole := gzipped(t, content)
	files, err := Open(nil, strings.NewReader(whole[:len(whole)-4]))
	if err != nil {
		t.Fatal(err)
	}
	head := files[0].Head(5)
	if len(head) != 2 {
		t.Errorf("got the lines %q", head)
	}
	if text, err := io.ReadAll(files[0]); string(text) != content || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q and the error %v", text, err)
	}
}

func TestAFileThatIsNamedTwiceIsRefused(t *testing.T) {
	path := write(t, FolderStream, content)
	if _, err := Open([]string{path, filepath.Dir(path)}, nil); err == nil || !strings.Contains(err.Error(), "counted twice") {
		t.Errorf("got the error %v", err)
	}
}
