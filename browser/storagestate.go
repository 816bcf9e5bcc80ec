package browser

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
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

// ParseStorageState turns Playwright's storage state, or any other file that [ParseCookies] reads,
// into a checkpoint with no tabs. It leaves out IndexedDB. Its errors quote no value.
func ParseStorageState(data []byte) (Checkpoint, error) {
	cookies, origins, err := parseLogin(data)
	if err == nil && len(cookies)+len(origins) == 0 {
		err = errNoCookies
	}
	if err != nil {
		return Checkpoint{}, err
	}
	if i := slices.IndexFunc(cookies, func(c Cookie) bool { return c.Domain == "" }); i >= 0 {
		return Checkpoint{}, fmt.Errorf(`cookie %d has no "domain"`, i+1)
	}
	saved := Checkpoint{Version: checkpointVersion, Cookies: cookies, Storage: map[string]map[string]string{}}
	for i, origin := range origins {
		address, err := url.Parse(origin.Origin)
		if err != nil || address.Host == "" {
			return Checkpoint{}, fmt.Errorf("origin %d is not an address such as https://example.com", i+1)
		}
		items := map[string]string{}
		for _, item := range origin.Items {
			items[item.Name] = item.Value
		}
		saved.Storage[address.Scheme+"://"+strings.ToLower(address.Host)] = items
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
