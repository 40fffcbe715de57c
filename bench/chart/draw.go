// The chart brings its own background, which follows the reader's colour scheme
// where that is known, so it can be read on any page. Each corpus has a panel,
// and all panels share their axes. A label takes the first place around its
// point that covers nothing else.

package main

import (
	"errors"
	"fmt"
	"html"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	width, panelHeight = 720, 380
	letterWidth        = 7 // generous, for 13-pixel text
)

var plot = image.Rect(64, 44, width-24, panelHeight-52)

const style = `<style>
svg { font: 13px sans-serif; fill: #1f2328 }
.page { fill: #fff } .grid { stroke: #d8dee4 } .faint { fill: #59636e } .ours { fill: #0969da; font-weight: bold } .peer { fill: #9a4a00 }
@media (prefers-color-scheme: dark) {
svg { fill: #e6edf3 }
.page { fill: #0d1117 } .grid { stroke: #30363d } .faint { fill: #9198a1 } .ours { fill: #58a6ff } .peer { fill: #f0a35e }
}
</style>
`

// A canvas maps figures to pixels: seconds by decades, and scores by tens.
type canvas struct {
	strings.Builder
	fastest, slowest, worst, best float64 // powers of ten, and scores
}

func (c *canvas) x(decade float64) int {
	return plot.Min.X + int(math.Round(float64(plot.Dx())*(decade-c.fastest)/(c.slowest-c.fastest)))
}

func (c *canvas) y(score float64) int {
	return plot.Max.Y - int(math.Round(float64(plot.Dy())*(score-c.worst)/(c.best-c.worst)))
}

func (c *canvas) at(p point) image.Point {
	return image.Pt(c.x(math.Log10(p.seconds)), c.y(p.spearman))
}

func (c *canvas) text(x, y int, class, anchor, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" class="%s" text-anchor="%s">%s</text>`+"\n", x, y, class, anchor, html.EscapeString(text))
}

func draw(points []point) (string, error) {
	if len(points) == 0 {
		return "", errors.New("there are no figures to draw")
	}
	c := canvas{fastest: math.Inf(1), slowest: math.Inf(-1), worst: math.Inf(1), best: math.Inf(-1)}
	var titles []string
	panels := map[string][]point{}
	for _, p := range points {
		decade := math.Log10(p.seconds)
		c.fastest, c.slowest = min(c.fastest, math.Floor(decade-0.05)), max(c.slowest, math.Ceil(decade+0.05))
		c.worst, c.best = min(c.worst, 10*math.Floor((p.spearman-1)/10)), max(c.best, 10*math.Ceil((p.spearman+1)/10))
		title := fmt.Sprintf("%s, on %d threads", p.corpus, p.threads)
		if panels[title] == nil {
			titles = append(titles, title)
		}
		panels[title] = append(panels[title], p)
	}
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`+"\n", width, panelHeight*len(titles))
	c.WriteString("<title>Quality against build time</title>\n" + style + `<rect class="page" width="100%" height="100%" rx="6"/>` + "\n")
	for i, title := range titles {
		fmt.Fprintf(&c, `<g transform="translate(0 %d)">`+"\n", i*panelHeight)
		c.text(plot.Min.X, 26, "", "start", "Quality against build time: "+title)
		c.axes()
		c.points(panels[title])
		c.WriteString("</g>\n")
	}
	return c.String() + "</svg>\n", nil
}

func (c *canvas) axes() {
	for decade := c.fastest; decade <= c.slowest; decade++ {
		fmt.Fprintf(c, `<path class="grid" d="M%d %dV%d"/>`+"\n", c.x(decade), plot.Min.Y, plot.Max.Y)
		c.text(c.x(decade), plot.Max.Y+18, "faint", "middle", strconv.FormatFloat(math.Pow10(int(decade)), 'f', -1, 64))
	}
	for score := c.worst; score <= c.best; score += 10 {
		fmt.Fprintf(c, `<path class="grid" d="M%d %dH%d"/>`+"\n", plot.Min.X, c.y(score), plot.Max.X)
		c.text(plot.Min.X-8, c.y(score)+4, "faint", "end", strconv.Itoa(int(score)))
	}
	c.text((plot.Min.X+plot.Max.X)/2, plot.Max.Y+40, "faint", "middle", "seconds from text to file (log scale)")
	c.WriteString(`<g transform="rotate(-90)">`)
	c.text(-(plot.Min.Y+plot.Max.Y)/2, 22, "faint", "middle", "mean Spearman × 100")
	c.WriteString("</g>\n")
}

func (c *canvas) points(points []point) {
	classOf := map[bool]string{false: "ours", true: "peer"}
	var taken []image.Rectangle
	for _, p := range points {
		at := c.at(p)
		fmt.Fprintf(c, `<circle cx="%d" cy="%d" r="5" class="%s"/>`+"\n", at.X, at.Y, classOf[systems[p.system].peer])
		taken = append(taken, image.Rect(-6, -6, 6, 6).Add(at))
	}
	for _, p := range slices.Backward(points) { // the slowest come last, and have the least room
		s := systems[p.system]
		figures := fmt.Sprintf("%.1f in %s s", p.spearman, threeFigures(p.seconds))
		box, anchor, x := place(c.at(p), letterWidth*max(len(s.label), len(figures)), taken)
		taken = append(taken, box)
		c.text(x, box.Min.Y+12, classOf[s.peer], anchor, s.label)
		c.text(x, box.Min.Y+27, "faint", anchor, figures)
	}
}

func threeFigures(x float64) string {
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

// place finds room for a label of two lines, and says how to align its text. If there is none, it goes below.
func place(at image.Point, w int, taken []image.Rectangle) (box image.Rectangle, anchor string, x int) {
	const h = 30  // pixels, for two lines
	const gap = 9 // clears the dot
	for _, try := range []image.Point{{gap, -h / 2}, {-gap - w, -h / 2}, {-w / 2, -gap - h}, {-w / 2, gap},
		{gap, -h}, {-gap - w, -h}, {gap, 0}, {-gap - w, 0}, {-w / 2, -h - h/2}, {-w / 2, h / 2}} {
		box = image.Rect(0, 0, w, h).Add(at.Add(try))
		if box.In(plot.Inset(-12)) && !slices.ContainsFunc(taken, box.Overlaps) {
			break
		}
	}
	switch {
	case box.Min.X > at.X:
		return box, "start", box.Min.X
	case box.Max.X < at.X:
		return box, "end", box.Max.X
	}
	return box, "middle", at.X
}
