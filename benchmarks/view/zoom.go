package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hotpath/internal/testkit/chromium"
)

// stopwatch times a click in the page: until the frame after it is on the screen,
// and until the one after the server's answer is.
const stopwatch = `{
	const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
	addEventListener("click", async ({ timeStamp }) => {
		const main = document.querySelector("main");
		if (main.ariaBusy !== "true") return void (window.lap = []);
		const first = painted();
		await new Promise((done) => new MutationObserver(() => main.ariaBusy === "false" && done()).observe(main, { attributes: true }));
		window.lap = [(await first) - timeStamp, (await painted()) - timeStamp];
	});
}`

// zooms clicks on frames all over the first flame graph, and goes back after each.
func zooms(t *table, ours, _ server) error {
	const patience, target = time.Minute, 100 * time.Millisecond
	browser, stop, err := chromium.Start(context.Background())
	if errors.Is(err, chromium.ErrMissing) {
		t.row("Zoom", "not measured: "+err.Error(), "", 0, inTime(target), false)
		return nil
	} else if err != nil {
		return err
	}
	defer stop()

	var laps [2][]time.Duration
	idle := chromium.Await(chromium.Idle, patience)
	_, err = ours.session(func(url string, _ time.Time) error {
		if err := chromedp.Do(browser, chromedp.Navigate(url), idle, chromedp.Evaluate[chromedp.Void](stopwatch)); err != nil {
			return err
		}
		for click := range 30 {
			x, y := float64(30+click*397%(chromium.Width-100)), float64(200+click*13)
			if err := chromedp.Do(browser, chromedp.MouseClickXY(x, y), chromium.Await("window.lap", patience)); err != nil {
				return err
			}
			lap, err := chromedp.Run(browser, chromedp.Evaluate[[]float64]("{ const last = window.lap; window.lap = undefined; last }"))
			if err != nil {
				return err
			}
			for i, milliseconds := range lap { // none if no frame is there, or the page had kept its answer
				laps[i] = append(laps[i], time.Duration(milliseconds*1e6))
			}
			back := chromium.Await(`!location.hash.includes("z=") && !document.getElementById("unzoom") && `+chromium.Idle, patience)
			if err := chromedp.Do(browser, chromedp.Evaluate[chromedp.Void](`if (location.hash.includes("z=")) history.back()`), back); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	} else if len(laps[0]) == 0 {
		return errors.New("no click zoomed the flame graph")
	}
	for i, name := range []string{"Zoom in Chromium, to the new picture", "Zoom in Chromium, to its last frame"} {
		slices.Sort(laps[i])
		median, worst := laps[i][len(laps[i])/2], slices.Max(laps[i])
		t.row(name, fmt.Sprintf("%s; worst of %d: %s", inTime(median), len(laps[i]), inTime(worst)), "", 0, inTime(target), median <= target)
	}
	return nil
}
