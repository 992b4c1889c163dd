package web

import (
	"crypto/sha256"
	_ "embed" // for the bundle
	"encoding/base64"
	"fmt"
	"html"
	"io"
)

//go:generate go tool -modfile=../../ui/esbuild.mod esbuild main=../../ui/src/main.ts style=../../ui/src/style/style.css --bundle --minify --target=es2022,chrome123,firefox125,safari17.5 --outdir=bundle --log-level=warning

var (
	//go:embed bundle/main.js
	script string
	//go:embed bundle/style.css
	style string
)

// policy lets the page run its own script and style and nothing else, and keeps
// that script from turning text into markup. Only a served page may connect.
func policy(connect string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; connect-src %s; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hash(script), hash(style), connect)
}

const pageFormat = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<link rel="icon" href="data:image/svg+xml,%%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%%3E%%3Cpath fill='%%23e8590c' d='M1 2h14v3H1zM1 6h10v3H1zM1 10h5v3H1z'/%%3E%%3C/svg%%3E">
<style>%s</style>
<body>
<noscript>The workbench needs JavaScript.</noscript>
<script type="application/json" id="report">%s</script>
<script>%s</script>
</html>
`

// writePage writes the workbench. With a report, which must be from package
// json and so has no "<", it needs no server.
func writePage(w io.Writer, title string, report []byte) error {
	connect := "'self'"
	if report != nil {
		connect = "'none'"
	}
	_, err := fmt.Fprintf(w, pageFormat, policy(connect), html.EscapeString(title), style, report, script)
	return err
}
