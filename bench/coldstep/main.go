// Command coldstep times one step in a new process beside the same click in a warm Playwright.
//
//	go run ./bench/coldstep PAGE.html...
//
// It needs Node, and playwright-core on NODE_PATH.
package main

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/internal/browsertest"
	"github.com/legwork/legwork/internal/config"
	"github.com/legwork/legwork/internal/engine"
)

//go:embed playwright.cjs
var playwrightScript string

// probe is the button that both click. It changes the page, and stays on top of it.
const probe = `<dialog open style="position:fixed;inset:0 auto auto 0;margin:0;z-index:2147483647">` +
	`<button onclick="this.nextSibling.data++">Probe</button>0</dialog>`

var (
	rounds = flag.Int("rounds", 5, "timed clicks on each page")
	delay  = flag.Duration("delay", 500*time.Millisecond, "time added to each round trip, to count them")
	stepOf = flag.String("step", "", "take one step of this task and exit")
)

func main() {
	flag.Parse()
	run := compare
	if *stepOf != "" {
		run = step
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// step is the cold worker. Its environment names the store and the browser.
func step(ctx context.Context) error {
	settings, err := config.Load("")
	if err != nil {
		return err
	}
	tasks, err := engine.Open(ctx, settings, engine.Options{})
	if err != nil {
		return err
	}
	if _, err := tasks.Worker().Step(ctx, agent.StepInput{TaskID: *stepOf}); err != nil {
		return err
	}
	task, err := tasks.Get(ctx, *stepOf)
	if err != nil {
		return err
	}
	if history := task.History(); len(history) == 0 || history[len(history)-1].Outcome != agent.OK {
		return fmt.Errorf("the click failed: %+v %s", history, task.Reason)
	}
	return nil
}

// plan stands for the model, and takes no time.
func plan(w http.ResponseWriter, r *http.Request) {
	var situation agent.Situation
	_ = json.NewDecoder(r.Body).Decode(&situation) // A failure shows as a failed click.
	for _, control := range situation.View.Controls {
		if control.Name == "Probe" {
			fmt.Fprintf(w, `{"actions": [{"do": "click", "ref": %q}]}`, control.Ref)
			return
		}
	}
	fmt.Fprint(w, `{"actions": [{"do": "fail", "reason": "the probe is not in the view"}]}`)
}

func servePage(w http.ResponseWriter, r *http.Request) {
	content, err := os.ReadFile(r.URL.Query().Get("file"))
	if err != nil || !slices.Contains(flag.Args(), r.URL.Query().Get("file")) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'unsafe-inline' data:")
	fmt.Fprint(w, string(content), probe)
}

type bench struct {
	tasks                          *engine.Engine
	home, site, planner, near, far string
	playwright                     *bufio.ReadWriter
}

func compare(ctx context.Context) error {
	chromium, stop, err := browsertest.LaunchFull()
	if err != nil {
		return err
	}
	defer stop()
	b := bench{near: chromium.Endpoint, site: httptest.NewServer(http.HandlerFunc(servePage)).URL, planner: httptest.NewServer(http.HandlerFunc(plan)).URL}
	if b.far, err = slowed(chromium.Endpoint, *delay); err != nil {
		return err
	}
	if b.home, err = os.MkdirTemp("", "legwork-coldstep-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.home)
	settings, err := config.Load(b.home)
	if err != nil {
		return err
	}
	settings.Set("LEGWORK_BROWSER_URL", b.near)
	if b.tasks, err = engine.Open(ctx, settings, engine.Options{}); err != nil {
		return err
	}
	// Playwright attaches to every tab of its browser, so it gets one of its own.
	other, stopOther, err := browsertest.LaunchFull()
	if err != nil {
		return err
	}
	defer stopOther()
	node := exec.CommandContext(ctx, "node", "-e", playwrightScript, other.Endpoint)
	node.Stderr = os.Stderr
	in, inErr := node.StdinPipe()
	out, outErr := node.StdoutPipe()
	if err := errors.Join(inErr, outErr, node.Start()); err != nil {
		return err
	}
	defer in.Close()
	b.playwright = bufio.NewReadWriter(bufio.NewReader(out), bufio.NewWriter(in))

	fmt.Println("page\tcold step ms\tPlaywright ms\tround trips")
	var colds, warms, trips []float64
	for i, file := range flag.Args() {
		cold, warm, trip, err := b.measure(ctx, fmt.Sprint("t", i), file)
		if err != nil {
			fmt.Printf("%s\tfailed: %v\n", filepath.Base(file), err)
			continue
		}
		fmt.Printf("%s\t%.0f\t%.0f\t%.1f\n", filepath.Base(file), cold, warm, trip)
		colds, warms, trips = append(colds, cold), append(warms, warm), append(trips, trip)
	}
	if len(colds) == 0 {
		return errors.New("no page was measured: give HTML files as arguments")
	}
	fmt.Printf("median of %d\t%.0f\t%.0f\t%.1f\n", len(colds), median(colds), median(warms), median(trips))
	return nil
}

// measure alternates between the two, so that a busy machine slows both alike.
func (b bench) measure(ctx context.Context, id, file string) (cold, warm, trips float64, err error) {
	address := b.site + "/?file=" + file
	if _, err := b.tasks.Create(ctx, id, "Click the probe", agent.Options{URL: address, PlannerURL: b.planner}, nil); err != nil {
		return 0, 0, 0, err
	}
	defer b.tasks.Stop(ctx, id) //nolint:errcheck // It only frees the tab.
	var colds, warms []float64
	for range *rounds + 1 {
		cold, coldErr := b.coldStep(ctx, id, b.near)
		warm, warmErr := b.warmClick(address)
		if err := errors.Join(coldErr, warmErr); err != nil {
			return 0, 0, 0, err
		}
		colds, warms = append(colds, cold), append(warms, warm)
	}
	// The first round loaded the page.
	cold, warm = median(colds[1:]), median(warms[1:])
	slow, err := b.coldStep(ctx, id, b.far)
	return cold, warm, (slow - cold) / float64(delay.Milliseconds()), err
}

func (b bench) coldStep(ctx context.Context, id, endpoint string) (milliseconds float64, err error) {
	worker := exec.CommandContext(ctx, os.Args[0], "-step", id)
	worker.Env = []string{"LEGWORK_HOME=" + b.home, "LEGWORK_BROWSER_URL=" + endpoint}
	began := time.Now()
	if output, err := worker.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %.200s", err, output)
	}
	return time.Since(began).Seconds() * 1000, nil
}

func (b bench) warmClick(address string) (milliseconds float64, err error) {
	fmt.Fprintln(b.playwright, address)
	if err := b.playwright.Flush(); err != nil {
		return 0, err
	}
	line, err := b.playwright.ReadString('\n')
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(line), 64)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
