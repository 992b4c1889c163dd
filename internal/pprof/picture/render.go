package picture

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// Render writes g as "svg", "png", "pdf", "ps" or "gif". SVG comes from
// Graphviz's dot where that is installed and works, and otherwise from
// WriteSVG. The other formats need dot. If dot fails, w gets none of its output.
func (g *Graph) Render(ctx context.Context, w io.Writer, format string) error {
	p, err := g.prepared(roomInPicture())
	if err != nil {
		return err
	}
	switch format {
	case "svg":
		drawing, err := p.runDot(ctx, format)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		body, complete := bytes.CutSuffix(bytes.TrimSpace(drawing), []byte("</svg>"))
		if err != nil || !complete || checkXML(drawing) != nil {
			return g.WriteSVG(w)
		}
		_, err = w.Write(append(body, svgEnding(panZoomScript)...))
		return err
	case "png", "pdf", "ps", "gif":
		image, err := p.runDot(ctx, format)
		if err != nil {
			return err
		}
		_, err = w.Write(image)
		return err
	}
	return fmt.Errorf("cannot draw a graph as %q: use svg, png, pdf, ps or gif", format)
}

// runDot has Graphviz draw a prepared graph.
func (g *Graph) runDot(ctx context.Context, format string) ([]byte, error) {
	program, err := exec.LookPath("dot")
	if err != nil {
		return nil, fmt.Errorf("-%s needs Graphviz's dot, which is not on PATH: install Graphviz, or use -svg, which needs nothing", format)
	}
	var image, complaints bytes.Buffer
	cmd := proc.Command(ctx, program, "-T"+format)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dotSource(), &image, &complaints
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if complaint, _, _ := strings.Cut(strings.TrimSpace(complaints.String()), "\n"); complaint != "" {
			err = fmt.Errorf("%w: %s", err, printable(complaint, 200))
		}
		return nil, fmt.Errorf("dot -T%s: %w; use -svg, which works without dot", format, err)
	}
	return image.Bytes(), nil
}

// checkXML returns an error unless document is well formed. What dot escapes
// differs between its versions, and a browser shows nothing of a broken file.
func checkXML(document []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
