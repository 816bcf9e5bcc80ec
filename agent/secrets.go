package agent

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
	"golang.org/x/net/publicsuffix"
)

const (
	maxSecrets = 20
	// A shorter value would be found all over a page, and blanking it would garble the view.
	minSecret      = 3
	maxSecretBytes = 8 << 10 // all values together
	// maxTyped is how many fields and one-time codes a task remembers.
	maxTyped = 20
)

var (
	secretName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	placeholder = regexp.MustCompile(`\{\{([A-Za-z_][A-Za-z0-9_]*)\}\}`)
)

type sealedSecrets struct {
	Sealed []byte `json:"sealed"`
	// Typed holds the times at which secrets were typed, which give the one-time codes to hide.
	Typed []int64 `json:"typed,omitempty"`
	// Fields holds a digest of each field that was given a secret.
	Fields []string `json:"fields,omitempty"`
}

type secret struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Sites may receive the value. One that starts with https:// may only over https.
	Sites []string `json:"sites"`
}

// SetSecrets gives a new task values that its planner can type as {{NAME}} but never sees.
// They are stored sealed. A key is NAME, for the site of the task's start URL, or
// NAME@site,site. A value that is an otpauth:// URI stands for its present TOTP code.
func (t *Task) SetSecrets(ctx context.Context, sealer Sealer, values map[string]string) error {
	var all []secret
	size := 0
	for _, key := range slices.Sorted(maps.Keys(values)) {
		next, err := newSecret(key, values[key], t.Options.URL)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, func(other secret) bool { return other.Name == next.Name }) {
			return invalid("the secret %s is given twice: for several sites write %[1]s@one.example,two.example", next.Name)
		}
		if all, size = append(all, next), size+len(key)+len(next.Value); len(all) > maxSecrets || size > maxSecretBytes {
			return invalid("a task takes up to %d secrets of %d bytes in all", maxSecrets, maxSecretBytes)
		}
	}
	if all == nil {
		return nil
	}
	known := newSecrets(all, nil)
	if address, _ := url.Parse(t.Options.URL); known.holdsLong(address.User.String() + " " + address.RequestURI() + " " + address.Fragment) {
		return invalid("the start URL holds a secret, and would be stored in the clear: take it out")
	}
	for _, text := range []*string{&t.Goal, &t.Options.Instruction, &t.Options.Context} {
		*text = known.redact(*text)
	}
	return t.sealSecrets(ctx, sealer, all)
}

func (t *Task) sealSecrets(ctx context.Context, sealer Sealer, all []secret) error {
	sealed, err := seal(ctx, sealer, t.ID, all)
	if err != nil {
		return fmt.Errorf("encrypt the secrets: %w", err)
	}
	t.State.Secrets = &sealedSecrets{Sealed: sealed}
	return nil
}

func newSecret(key, value, startURL string) (secret, error) {
	name, sites, bound := strings.Cut(key, "@")
	s := secret{Name: name, Value: value}
	if !secretName.MatchString(name) {
		return s, invalid("a secret's name must be up to 64 letters, digits and _, such as PASSWORD")
	}
	if !utf8.ValidString(value) || utf8.RuneCountInString(strings.TrimSpace(value)) < minSecret {
		return s, invalid("the secret %s must be text of at least %d characters, or it cannot be hidden in pages", name, minSecret)
	}
	if s.at(time.Now()) == "" {
		return s, invalid("the secret %s is not a TOTP key: give the base32 key or the otpauth://totp/ address from the site's QR code", name)
	}
	addresses := []string{startURL}
	if bound {
		addresses = strings.Split(sites, ",")
	}
	for _, address := range addresses {
		site, secure := siteOf(withScheme(strings.TrimSpace(address)))
		if site == "" {
			return s, invalid("the secret %s needs a site: give a start URL (--url), or name one, as in %[1]s@example.com", name)
		}
		if secure {
			site = "https://" + site
		}
		s.Sites = append(s.Sites, site)
	}
	return s, nil
}

// siteOf returns an address's registrable domain, or else its host.
func siteOf(address string) (site string, secure bool) {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return "", false
	}
	site = hostOf(parsed)
	if domain, err := publicsuffix.EffectiveTLDPlusOne(site); err == nil && !isLocal(site) {
		site = domain
	}
	return site, parsed.Scheme == "https"
}

func (s secret) mayReach(address string) bool {
	site, secure := siteOf(address)
	return slices.Contains(s.Sites, site) || (secure && slices.Contains(s.Sites, "https://"+site))
}

func (s secret) isTOTP() bool { return strings.HasPrefix(strings.ToLower(s.Value), "otpauth://") }

// at returns what is typed for the secret at a given time. It is empty for a faulty TOTP key.
func (s secret) at(now time.Time) string {
	if !s.isTOTP() {
		return s.Value
	}
	key, err := otp.NewKeyFromURL(s.Value)
	if err != nil || key.Type() != "totp" || key.Secret() == "" || key.Digits() < 6 || key.Digits() > 9 || key.Algorithm() == otp.AlgorithmMD5 {
		return ""
	}
	code, _ := totp.GenerateCodeCustom(strings.NewReplacer(" ", "", "-", "").Replace(key.Secret()), now, totp.ValidateOpts{
		Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm(), Encoder: key.Encoder(),
	})
	return code
}

func openSecrets(ctx context.Context, sealer Sealer, task *Task) (secrets, error) {
	stored := task.State.Secrets
	if stored == nil {
		return secrets{}, nil
	}
	var all []secret
	if err := unseal(ctx, sealer, task.ID, stored.Sealed, &all); err != nil {
		return secrets{}, fmt.Errorf("decrypt the task's secrets: %w", err)
	}
	return newSecrets(all, stored.Typed), nil
}

func (s secrets) names() (names []string) {
	for _, one := range s.all {
		names = append(names, one.Name)
	}
	return names
}

// named returns the secrets whose placeholders are in a text. Other braces are plain text.
func (s secrets) named(text string) []secret {
	return slices.DeleteFunc(slices.Clone(s.all), func(one secret) bool { return !strings.Contains(text, "{{"+one.Name+"}}") })
}

// reveal replaces each secret's placeholder with its value.
func (s secrets) reveal(text string, now time.Time) string {
	var pairs []string
	for _, one := range s.named(text) {
		pairs = append(pairs, "{{"+one.Name+"}}", one.at(now))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// misspelt returns a placeholder that looks meant for a secret which the task lacks.
func (s secrets) misspelt(text string) string {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		name := match[1]
		alike := slices.ContainsFunc(s.all, func(known secret) bool { return strings.EqualFold(known.Name, name) })
		if len(s.all) > 0 && len(s.named(match[0])) == 0 && (alike || name == strings.ToUpper(name)) {
			return match[0]
		}
	}
	return ""
}

func onlyPlaceholders(text string) bool { return placeholder.ReplaceAllString(text, "") == "" }
