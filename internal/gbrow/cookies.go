package gbrow

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/legwork/legwork/browser"
	"github.com/legwork/legwork/internal/drive"
)

func (g *Server) cookies(ctx context.Context, _ []string) (string, error) {
	cookies, err := g.driver.Cookies(ctx)
	if err != nil {
		return "", err
	}
	return drive.JSON(cookies, "  ")
}

func (g *Server) cookie(ctx context.Context, args []string) (string, error) {
	name, value, _ := strings.Cut(strings.Join(args, " "), "=")
	if name == "" || !strings.Contains(args[0], "=") {
		return "", errUsage
	}
	return "Cookie set: " + name + "=****", g.driver.SetCookies(ctx, browser.Cookie{Name: name, Value: value})
}

// parseCookies reads a list as Playwright and the browsers' cookie exporters write it.
func parseCookies(data []byte) ([]browser.Cookie, error) {
	var listed []struct {
		browser.Cookie
		Value      *string `json:"value"`
		Expiration float64 `json:"expirationDate"`
	}
	if err := json.Unmarshal(drive.Decode(data), &listed); err != nil {
		return nil, fmt.Errorf("it must hold a JSON array of cookies: %w", err)
	}
	cookies := make([]browser.Cookie, len(listed))
	for i, c := range listed {
		if c.Name == "" || c.Value == nil {
			return nil, fmt.Errorf(`cookie %d must have a "name" and a "value"`, i+1)
		}
		c.Cookie.Value, c.Expires = *c.Value, max(c.Expires, c.Expiration, 0)
		c.SameSite = map[string]string{"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}[strings.ToLower(c.SameSite)]
		cookies[i] = c.Cookie
	}
	return cookies, nil
}

func (g *Server) importCookies(ctx context.Context, args []string) (string, error) {
	file, err := g.driver.Files.Read(args[0])
	if err != nil {
		return "", err
	}
	cookies, err := parseCookies(file.Data)
	if err != nil {
		return "", fmt.Errorf("Invalid cookie file %s: %w", args[0], err)
	}
	return fmt.Sprintf("Loaded %d cookies from %s", len(cookies), args[0]), g.driver.SetCookies(ctx, cookies...)
}
