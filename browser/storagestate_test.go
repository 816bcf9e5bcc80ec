package browser_test

import (
	"bytes"
	"testing"

	"github.com/legwork/legwork/browser"
)

func FuzzStorageState(f *testing.F) {
	f.Add([]byte(`{"cookies": [{"name": "a", "value": "b", "domain": ".a.test", "expires": -1, "partitionKey": "https://b.test"}],
		"origins": [{"origin": "https://a.test/", "localStorage": [{"name": "c", "value": "d"}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := browser.ParseStorageState(data)
		if err != nil {
			return
		}
		written, _ := read.StorageState()
		if reread, err := browser.ParseStorageState(written); err == nil {
			if again, _ := reread.StorageState(); !bytes.Equal(written, again) {
				t.Fatalf("%s became %s", written, again)
			}
		} else if len(read.Storage) == 0 {
			t.Fatalf("%s cannot be read again: %v", written, err)
		}
	})
}
