package browser

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// MaxStorageState is the size in bytes of the largest storage state that is read.
const MaxStorageState = 8 << 20

// storageState is the JSON that Playwright's BrowserContext.storageState writes.
type storageState struct {
	Cookies []stateCookie `json:"cookies"`
	Origins []stateOrigin `json:"origins"`
}

type stateCookie struct {
	Cookie
	// PartitionKey is the site at the top of the tab, for a partitioned cookie.
	PartitionKey string `json:"partitionKey,omitempty"`
	CrossSite    bool   `json:"_crHasCrossSiteAncestor,omitempty"`
}

type stateOrigin struct {
	Origin string      `json:"origin"`
	Items  []stateItem `json:"localStorage"`
}

type stateItem struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ParseStorageState turns Playwright's storage state into a checkpoint with no tabs.
// It leaves out IndexedDB. Its errors quote no value.
func ParseStorageState(data []byte) (Checkpoint, error) {
	if len(data) > MaxStorageState {
		return Checkpoint{}, fmt.Errorf("it is larger than %d MB", MaxStorageState>>20)
	}
	var state storageState
	data, err := (&encoding.Decoder{Transformer: unicode.BOMOverride(encoding.Nop.NewDecoder())}).Bytes(data)
	if err == nil {
		err = json.Unmarshal(data, &state)
	}
	if err != nil || len(state.Cookies)+len(state.Origins) == 0 {
		return Checkpoint{}, errors.New(`it is not JSON with a list of "cookies" or "origins", as Playwright's storageState() writes`)
	}
	saved := Checkpoint{Version: checkpointVersion, Storage: map[string]map[string]string{}}
	for i, cookie := range state.Cookies {
		if cookie.Domain == "" {
			return Checkpoint{}, fmt.Errorf(`cookie %d has no "domain"`, i+1)
		}
		if cookie.Path = cmp.Or(cookie.Path, "/"); cookie.PartitionKey != "" {
			cookie.Partition = args{"topLevelSite": cookie.PartitionKey, "hasCrossSiteAncestor": cookie.CrossSite}
		}
		// Playwright writes None for a cookie that set nothing, and Chromium takes None only with Secure.
		if cookie.SameSite == "None" && !cookie.Secure {
			cookie.SameSite = ""
		}
		saved.Cookies = append(saved.Cookies, cookie.Cookie)
	}
	for i, origin := range state.Origins {
		address, err := url.Parse(origin.Origin)
		if err != nil || address.Host == "" {
			return Checkpoint{}, fmt.Errorf("origin %d is not an address such as https://example.com", i+1)
		}
		items := map[string]string{}
		for _, item := range origin.Items {
			items[item.Name] = item.Value
		}
		saved.Storage[address.Scheme+"://"+address.Host] = items
	}
	return saved, nil
}

// StorageState returns the checkpoint's cookies and localStorage in the form that [ParseStorageState] takes.
func (c Checkpoint) StorageState() ([]byte, error) {
	state := storageState{Cookies: []stateCookie{}, Origins: []stateOrigin{}}
	for _, cookie := range c.Cookies {
		site, _ := cookie.Partition["topLevelSite"].(string)
		crossSite, _ := cookie.Partition["hasCrossSiteAncestor"].(bool)
		state.Cookies = append(state.Cookies, stateCookie{cookie, site, crossSite})
	}
	for _, origin := range slices.Sorted(maps.Keys(c.Storage)) {
		var items []stateItem
		for _, name := range slices.Sorted(maps.Keys(c.Storage[origin])) {
			items = append(items, stateItem{name, c.Storage[origin][name]})
		}
		state.Origins = append(state.Origins, stateOrigin{origin, items})
	}
	return json.Marshal(state)
}
